"""The Learn page: why do DTW and Fréchet disagree?"""

import json
from collections.abc import Mapping
from typing import Any

from warplens.app.components import Classroom
from warplens.app.pages.learn_choice import CHAPTERS, DRAW, Choice
from warplens.app.pages.learn_pictures import Spec
from warplens.app.pages.learn_scenes import rehearse, scene
from warplens.app.state import State

_REHEARSAL_DELAY = 1.0  # Seconds, so that the first scene has the machine to itself.


class LearnPage:
    """It reads no file. Each chapter keeps its choices while another is open."""

    def __init__(self, state: State) -> None:
        self._state, self._received = state, 0
        self._choices = {key: Choice(key) for key in CHAPTERS}
        self._choice = self._choices[DRAW]
        self._take(state.query)
        self._staging, self._rehearsing = state.new_job(), state.new_job(_REHEARSAL_DELAY)
        self._scene: Spec | None = None
        self.layout = Classroom(chapters=[list(each) for each in CHAPTERS.items()])
        self.layout.on_msg(self._receive)

    def compute(self) -> None:
        self._scene = self._staging(scene, self._choice)
        self._rehearsing(rehearse)

    def draw(self) -> None:
        if not self._staging.is_running:
            reply = {
                "answered": self._received,
                "scene": self._scene,
                "problem": self._staging.error,
            }
            self.layout.reply = json.dumps(reply, separators=(",", ":"))

    def to_query(self) -> Mapping[str, Any]:
        return self._choice.to_query()

    def _receive(self, event: Any) -> None:
        self._received = int(event.data["number"])
        self._state.notices.clear()
        self._take(event.data)
        self._state.refresh()

    def _take(self, fields: Mapping[str, Any]) -> None:
        refuse = self._state.notices.append
        if (key := str(fields.get("lesson", DRAW))) in CHAPTERS:
            self._choice = self._choices[key] = self._choices[key].changed(fields, refuse)
        else:
            refuse(f"Ignored the lesson. It must be one of {', '.join(CHAPTERS)}.")
