"""The whole app without a browser: a queue stands in for the server's event loop."""

import io
import json
import queue
import time
from unittest.mock import patch
from urllib.parse import parse_qsl

import numpy as np
import panel as pn
from bokeh.document import Document
from panel.io.state import set_curdoc
from panel.models.esm import DataEvent

from warplens.app.components import Component, Form, Progress, Verdict
from warplens.app.shell import Shell

PATIENCE = 120  # Seconds: a cold start compiles the kernels.


class Visit:
    """It acts through the messages that a browser sends, and reads what a browser is sent."""

    def __init__(self, *files, supplied=None, **query):
        self._due, self._document = queue.SimpleQueue(), Document()
        self._document.add_next_tick_callback = self._due.put
        self._document.add_timeout_callback = lambda *_: None
        arguments = {name: [str(value).encode()] for name, value in query.items()}
        with patch.object(type(pn.state), "session_args", arguments), set_curdoc(self._document):
            self._shell = Shell(list(map(str, files)), supplied)
        self.state = self._shell._state
        self.state._finish_loading()

    def step(self, wait=0):
        """Take what has finished."""
        time.sleep(wait)
        while not self._due.empty():
            self._due.get()()
        return self

    def settle(self):
        while any(job.is_running for job in self.step().state._jobs):
            self._due.get(timeout=PATIENCE)()
        return self

    def turn_to(self, page):
        self.state.go_to(page)
        return self

    def parts(self, kind):
        return list(_parts([self._shell.frame.sidebar, self._shell._page.layout], kind))

    @property
    def fields(self):
        """By name: the form, and what it says of the field."""
        forms = self.parts(Form)
        return {spec["name"]: (form, spec) for form in forms for spec in json.loads(form.fields)}

    def send(self, name, value=None, **message):
        self.fields[name][0]._handle_msg({"number": 0, "name": name, "value": value, **message})
        return self

    def press(self, word):
        """Cancel, with "stop", or run again, with "restart"."""
        for bar in self.parts(Progress):
            if bar.status != "idle":
                bar._process_event(DataEvent(None, data=word))
        return self

    def upload(self, name, **arrays):
        np.savez(stream := io.BytesIO(), **arrays)
        self.state.upload([(name, stream.getvalue())])
        return self

    @property
    def verdict(self):
        return self.parts(Verdict)[0]

    @property
    def query(self):
        return dict(parse_qsl(self._shell.frame.query, keep_blank_values=True))


def _parts(items, kind):
    for item in items:
        if isinstance(item, kind):
            yield item
        if isinstance(item, Component) and not getattr(item, "is_hidden", False):
            for value in item.param.values().values():
                yield from _parts(value if isinstance(value, list) else [value], kind)
