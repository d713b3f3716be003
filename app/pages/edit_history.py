"""A visitor's options and kept results, with a way back from every change."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from warplens.app.choices import Choices
from warplens.app.files import DataFile, pooled, unused
from warplens.app.pages.edit_drafts import Draft
from warplens.app.pages.edit_options import Options
from warplens.app.selection import Selection
from warplens.app.state import State
from warplens.data import Collection
from warplens.data.trajectory import described
from warplens.names import distinct

_MOST_UNDOS = 200


class History:
    """Results go into a copy of the collection that only this visitor's file menu has.

    Attributes:
        kept: The name of that copy and the id in it of the last result, until that is undone.
    """

    def __init__(self, state: State) -> None:
        self._state, self._own_files = state, set[str]()
        self.options = Options.from_query(state.query, state.notices.append)
        self.kept: tuple[str, str] | None = None
        self._undos: deque[Callable[[], None]] = deque(maxlen=_MOST_UNDOS)
        self._dragged: object = None

    @property
    def can_undo(self) -> bool:
        return bool(self._undos)

    def change(self, **changes: Any) -> None:
        """Changes of one number in a row, as by dragging its slider, are undone as one."""
        if (options := replace(self.options, **changes)) != self.options:
            is_drag = any(type(value) in (int, float) for value in changes.values())
            if not (is_drag and self._dragged == set(changes)):
                self._undos.append(partial(self._restore, self.options))
            self.options, self._dragged = options, is_drag and set(changes)
        self._state.notify()

    def undo(self) -> None:
        self._dragged = None
        if self._undos:
            self._undos.pop()()

    def keep(self, selection: Selection, draft: Draft) -> None:
        """B's file joins A's. A transfer's results take the places of the unlabelled ones."""
        state, old = self._state, selection.readings[0].file
        if selection is not state.selection:  # The second half of a double click.
            return
        runs = list(dict.fromkeys(pooled(selection.readings)))
        labelled = dict(zip(draft.members, draft.results, strict=False))
        labelled = labelled if draft.operation == "transfer" else {}
        runs += [] if labelled else [draft.result]
        ids = dict(zip(runs, distinct(str(run.id) for run in runs), strict=True))
        members = Collection(described(labelled.get(run, run), id=id) for run, id in ids.items())

        is_own = old.name in self._own_files
        name = old.name if is_own else unused(f"{old.stem}-edited.warplens", state.files)
        file = DataFile(name, name, description="Your copy, with your edits", data=members)
        file.transition_model = old.transition_model
        back = name, state.files.get(name), selection.choices, self.kept
        self._undos.append(partial(self._unkeep, *back))
        self._own_files.add(name)
        self.kept, self._dragged = (name, ids[selection.b if labelled else draft.result]), None
        pair = {"a": ids[selection.a], "b": ids[selection.b]}
        state.keep(name, file, Choices(name, settings=state.choices.settings, **pair))  # type: ignore[arg-type]

    def _restore(self, options: Options) -> None:
        self.options = options
        self._state.notify()

    def _unkeep(
        self, name: str, file: DataFile | None, choices: Choices, kept: tuple[str, str] | None
    ) -> None:
        self.kept = kept
        self._own_files -= set() if file else {name}
        self._state.keep(name, file, replace(choices, settings=self._state.choices.settings))
