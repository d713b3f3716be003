"""From a visitor's choices of data to a pair, with a way back from every choice that fails."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from warplens.analysis.ensembles import groups
from warplens.analysis.space_map import SpaceMap
from warplens.app.choices import Choices, Side
from warplens.app.files import DataFile, Reading
from warplens.app.preparation import Preparation, Prepared
from warplens.app.question import Question
from warplens.data import Collection, Trajectory
from warplens.data.compatibility import SpaceConflict, check_comparable
from warplens.errors import InputError
from warplens.io import ReadError
from warplens.io.source import SAMPLE_PREFIX

_KEPT_PREPARATIONS = 4


@dataclass(frozen=True, eq=False)
class Opened:
    """The data that choices lead to.

    Attributes:
        choices: What was asked for, less whatever could not be done.
        readings: A's file, then B's if it is another one or is read otherwise.
        is_as_asked: Whether the files that were asked for could be read as asked.
        question: What must be answered before one of them can.
    """

    choices: Choices
    readings: tuple[Reading, ...]
    a: Trajectory
    b: Trajectory
    mapping: SpaceMap | None
    is_as_asked: bool
    question: Question | None
    notices: Sequence[str]

    @property
    def conflict(self) -> str | None:
        """Why A's and B's files cannot be compared, if they cannot."""
        try:
            check_comparable([self.a, self.b][: len(self.readings)])
        except SpaceConflict as conflict:
            own, other = conflict.values
            return (
                f"A and B differ in {conflict.topic}: {own!r} against {other!r}. "
                "Their coordinates do not mean the same, so no distance would either."
            )
        return None


class Opener:
    """Opens data for one visitor. It remembers preparations, so that undoing one is quick."""

    def __init__(self) -> None:
        self._prepared = lru_cache(_KEPT_PREPARATIONS)(self._prepare)

    def open(
        self, choices: Choices, files: Mapping[str, DataFile], previous: Choices | None = None
    ) -> Opened:
        """If a file cannot be read, go back to the `previous` choices; without any, drop it."""
        attempt = _Attempt(files)
        choices = attempt.readable(choices, previous)
        is_as_asked, notices = not (attempt.notices or attempt.question), attempt.notices
        sides = [files[name] for name in (choices.file, choices.file_b) if name]
        originals = [sides[0].read(**choices.overrides)]
        if choices.has_two_readings:
            originals.append(sides[1].read(**choices.overrides_b))

        preparation = self._feasible(choices.preparation, tuple(originals), notices)
        prepared = self._prepared(tuple(originals), preparation)
        readings = tuple(map(Reading, sides, originals, prepared.sides))
        if len(sides) == len(prepared.sides[0]) == 1 and sides[0].is_upload and not choices.a:
            notices.append(f"{sides[0].title} holds one trajectory. Upload another file for B.")
        # Only a link can name an id that was never there; others go with a change of the data.
        missing = [] if previous else notices
        a = _pick(readings[0], choices.a, 0, missing)
        id_b = _first_rollout(readings, a) if choices.b is None else choices.b
        b = _pick(readings[-1], id_b, 1 if len(readings) == 1 else 0, missing)
        choices = replace(choices, a=a.id, b=b.id, preparation=preparation)
        return Opened(
            choices, readings, a, b, prepared.mapping, is_as_asked, attempt.question, notices
        )

    def _feasible(
        self, wanted: Preparation, sides: tuple[Collection, ...], notices: list[str]
    ) -> Preparation:
        """Each step that fails is reported and left out."""

        def works(preparation: Preparation) -> bool:
            try:
                self._prepared(sides, preparation)
            except InputError as error:
                notices.extend({str(error)}.difference(notices))
                return False
            return True

        maps = (replace(wanted, fix=()), Preparation(map=wanted.map), Preparation())
        done = next(filter(works, maps))
        for remedy in wanted.fix:
            if works(further := replace(done, fix=(*done.fix, remedy))):
                done = further
        return done

    def _prepare(self, sides: tuple[Collection, ...], preparation: Preparation) -> Prepared:
        if not preparation.fix:
            return preparation.apply(sides)
        before = self._prepared(sides, replace(preparation, fix=preparation.fix[:-1]))
        return replace(before, sides=Preparation(preparation.fix[-1:]).apply(before.sides).sides)


class _Attempt:
    """The search for choices whose files can be read, and what there is to say about it."""

    def __init__(self, files: Mapping[str, DataFile]) -> None:
        self.files, self.notices = files, list[str]()
        self.question: Question | None = None

    def readable(self, choices: Choices, previous: Choices | None) -> Choices:
        if previous is not None:
            sides: list[Side] = ["a", "b"] if choices.file_b else ["a"]
            if all(self._reads(choices, side) for side in sides):
                return choices
            return replace(previous, settings=choices.settings)

        with_a = self._mended(choices, "a") if choices.file else None
        if with_a is None and choices.file:
            b = choices.b if choices.file_b else None
            choices = replace(choices, overrides={}, a=None, b=b, preparation=Preparation())
        choices = with_a or self._with_first_file(choices)
        with_b = self._mended(choices, "b") if choices.file_b else None
        return with_b or (choices.taking_b_from(None) if choices.file_b else choices)

    def _with_first_file(self, choices: Choices) -> Choices:
        names = [
            name for name in self.files if name != choices.file or name.startswith(SAMPLE_PREFIX)
        ]
        tries = (self._mended(replace(choices, file=name), "a") for name in names)
        choices = next(filter(None, tries))
        # As in `warplens serve a.npy b.npy`.
        is_alone = len(self.files[str(choices.file)].read(**choices.overrides)) == 1
        following = names[names.index(str(choices.file)) + 1 :][:1]
        if is_alone and not choices.file_b and not following[0].startswith(SAMPLE_PREFIX):
            return replace(choices, file_b=following[0])
        return choices

    def _mended(self, choices: Choices, side: Side) -> Choices | None:
        """The choices, if need be without an override that a link got wrong, or without any."""
        if self._reads(choices, side):
            return choices
        given = list(choices.overrides_of(side))
        for dropped in [*([name] for name in given), *[given] * (len(given) > 1)]:
            fewer = choices.overriding(side, **dict.fromkeys(dropped))
            if self._failure(fewer, side) is None:
                return fewer
        return None

    def _reads(self, choices: Choices, side: Side) -> bool:
        error = self._failure(choices, side)
        if isinstance(error, ReadError) and error.answers:
            self.question = self.question or Question(choices, side, str(error), error.answers)
        elif error is not None and str(error) not in self.notices:
            self.notices.append(str(error))
        return error is None

    def _failure(self, choices: Choices, side: Side) -> InputError | None:
        if (name := str(choices.file_of(side))) not in self.files:
            return InputError(f"The link names {name!r}, which is not open here. Upload it.")
        try:
            self.files[name].read(**choices.overrides_of(side))
        except InputError as error:
            return error
        return None


def _first_rollout(readings: tuple[Reading, ...], a: Trajectory) -> str | None:
    """A posterior is there to be held against its own rollouts, not against another episode."""
    if len(readings) > 1 or readings[0].file.pair:
        return None
    runs = readings[0].runs
    group = groups.episodes(runs, runs).get(str(a.id))
    return group and groups.members(runs, group)[0].id


def _pick(reading: Reading, id: str | None, place: int, notices: list[str]) -> Trajectory:
    runs, pair = reading.runs, reading.file.pair
    if id is not None:
        try:
            return runs[id]
        except InputError as error:
            notices.append(str(error))
        # Its first piece, if it has been split, or its whole, if a split has been undone.
        for kin in (f"{id}/0", id.rpartition("/")[0]):
            if kin in runs:
                return runs[kin]
    return runs[pair[place] if pair and pair[place] in runs else min(place, len(runs) - 1)]
