"""The sidebar's controls for the data."""

from collections.abc import Iterator

from warplens.app.choices import Side
from warplens.app.fields import Field, Note, Picker, Select, Upload
from warplens.app.files import Reading
from warplens.app.overrides import label_of, spelled
from warplens.app.selection import Selection
from warplens.app.state import State
from warplens.app.ways_out import MAP_TITLES
from warplens.data import Trajectory


class DataFields:
    def __init__(self, state: State) -> None:
        self._state = state
        self._upload = Upload(name="upload", open=state.upload, refuse=state.notify)

    def of(self, selection: Selection) -> Iterator[Field]:
        state, choices = self._state, selection.choices
        first, last = selection.readings[0], selection.readings[-1]
        titles = {name: file.title for name, file in state.files.items()}

        yield Field(name="data", label="Data")
        yield Select(
            name="file",
            help=first.file.description or "File",
            options=titles,
            value=choices.file,
            change=state.open,
        )
        yield self._upload
        yield from self._key_menu("a", first, "key", "Array")
        yield self._picker("a", selection.a, first)
        yield self._picker("b", selection.b, last)
        yield Select(
            name="file_b",
            label="B’s file",
            options={"": "Same as A’s"} | titles,
            value=choices.file_b or "",
            change=lambda name: state.open_b(name or None),
        )
        if choices.file_b:
            yield from self._key_menu("b", last, "key_b", "B’s array")
        if choices.has_two_readings:
            yield Select(
                name="map",
                label="Map B into A",
                help="Fitted on the episodes that have the same id in both files.",
                options={"": "No map"} | MAP_TITLES,
                value=choices.preparation.map or "",
                change=lambda method: state.prepare(map=method or None),
            )
        lines = [selection.opened.mapping.sentence] if selection.opened.mapping else []
        if remedies := choices.preparation.fix:
            lines.append(f"Remedies applied: {', '.join(map(label_of, remedies)).lower()}.")
        if lines:
            yield Note(name="prepared", lines=lines)

    def _key_menu(self, side: Side, reading: Reading, name: str, label: str) -> Iterator[Select]:
        if len(keys := reading.original.keys) > 1:
            chosen = spelled(self._state.choices.overrides_of(side).get("key", ()))
            yield Select(
                name=name,
                label=label,
                options={"": "Automatic"}
                | {spelled([key]): key for key in keys}
                | ({chosen: chosen} if chosen else {}),
                value=chosen,
                change=lambda text: self._state.override(side, "key", text or None),
            )

    def _picker(self, side: Side, run: Trajectory, reading: Reading) -> Picker:
        return Picker(
            name=side,
            label=side.upper(),
            value=run.id,
            detail=f"{len(run):,} × {run.dim:,}",
            runs=reading.runs,
            change=lambda id: self._state.choose(**{side: id}),
        )
