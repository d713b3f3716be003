"""One trajectory, checked once so that nothing downstream has to."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warplens.arrays import Bools, Floats, Ints
from warplens.data.space import LatentSpace
from warplens.data.tensors import as_array, precision_of
from warplens.errors import InputError

# Squared differences, summed over dimensions and steps, must stay finite.
LARGEST_VALUE = 1e140
COMPANIONS = ("actions", "rewards", "observations")  # A row for each step, or each transition.


@dataclass(frozen=True, eq=False, repr=False)
class Trajectory:
    """A sequence of states, with whatever was recorded beside them. It owns a read-only copy.

    Args:
        states: (time, dim) real numbers, as an array, tensor or list; 1-D is (time, 1).
        times: Strictly increasing seconds, or datetimes; one per step.
        mask: True where a step is valid. Other steps take no part and may hold NaN.
        source: Where the states come from, such as "posterior", "prior" or "observed".
        std: The uncertainty of each state, in the shape of `states`.
        actions, rewards: One row per step, or one per transition.
        observations: What was seen at each step, if the states are something else.
        events: The step at which each named event happens.
        columns: A name for each dimension.
        precision: The number type that the states came in, such as "bfloat16".
        metadata: Anything else that is known about the whole trajectory.
    """

    states: Floats
    times: Floats | None = None
    mask: Bools | None = None
    _: KW_ONLY
    id: str | None = None
    label: Any = None
    source: str | None = None
    space: LatentSpace | None = None
    std: Floats | None = None
    actions: NDArray[Any] | None = None
    rewards: NDArray[Any] | None = None
    observations: NDArray[Any] | None = None
    events: Mapping[str, int] | None = None
    columns: Sequence[str] | None = None
    precision: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)

    if TYPE_CHECKING:

        def __init__(
            self,
            states: ArrayLike,
            times: ArrayLike | None = None,
            mask: ArrayLike | None = None,
            **fields: Any,
        ) -> None: ...

    def __post_init__(self) -> None:
        self._keep("id", None if self.id is None else str(self.id))
        try:
            self._check_descriptions()
            self._check_states()
            self._check_times()
            self._check_companions()
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    @property
    def name(self) -> str:
        """How messages refer to this trajectory."""
        return "Trajectory" if self.id is None else f"Trajectory {self.id!r}"

    @property
    def dim(self) -> int:
        return int(self.states.shape[1])

    @property
    def steps(self) -> Ints:
        """The indices of the valid steps."""
        return np.arange(len(self)) if self.mask is None else np.flatnonzero(self.mask)

    @property
    def valid_states(self) -> Floats:
        return self.states if self.mask is None else self.states[self.mask]

    @property
    def clock(self) -> Floats:
        """The time of each valid step: seconds if there are timestamps, else the step's index."""
        if self.times is None:
            return self.steps.astype(np.float64)
        return self.times.copy() if self.mask is None else self.times[self.mask]

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self)} steps × {self.dim} dimensions>"

    def _keep(self, name: str, value: object) -> None:
        if isinstance(value, np.ndarray):
            value.flags.writeable = False
        object.__setattr__(self, name, value)

    def _check_descriptions(self) -> None:
        if self.source is not None:
            self._keep("source", str(self.source))
        if not isinstance(self.space, LatentSpace | None):
            raise InputError("space has the wrong type. Give a LatentSpace.")
        if not isinstance(self.metadata, Mapping):
            raise InputError("metadata has the wrong type. Give a dict.")

    def _check_states(self) -> None:
        given = self.states
        if type(given) is not np.ndarray:
            self._heed_labels(given)
        states = _as_columns(_real_copy(given, "states"))
        if states.ndim != 2:
            raise InputError(
                f"states have shape {states.shape}, but must be (time, dim). "
                "Pick one trajectory, or flatten each state."
            )
        if states.size == 0:
            raise InputError(f"it is empty (shape {states.shape}). Give at least one state.")

        mask = None if self.mask is None else _checked_mask(self.mask, len(states))
        if isinstance(given, np.ma.MaskedArray):
            present = ~np.asarray(np.ma.getmaskarray(given).reshape(states.shape).any(axis=1))
            mask = present if mask is None else mask & present
        if mask is not None and not mask.any():
            raise InputError("every step is masked. In a mask, True marks the valid steps.")
        self._keep("states", states)
        self._keep("precision", self.precision or precision_of(given) or "float64")
        self._keep("mask", None if mask is None or mask.all() else mask)

        valid = self.valid_states
        if not (valid.min() >= -LARGEST_VALUE and valid.max() <= LARGEST_VALUE):
            row, column = np.argwhere(~(np.abs(valid) <= LARGEST_VALUE))[0]
            value = valid[row, column]
            remedy = "Rescale the states" if np.isfinite(value) else "Mask or remove that step"
            shown = "NaN" if np.isnan(value) else value
            raise InputError(f"step {self.steps[row]}, dimension {column} is {shown}. {remedy}.")

    def _heed_labels(self, given: Any) -> None:
        """A DataFrame names its columns, and a DataArray its axes."""
        names = list(getattr(given, "columns", ()))
        if self.columns is None and names and all(isinstance(name, str) for name in names):
            self._keep("columns", names)
        if "time" in tuple(getattr(given, "dims", ()))[1:]:
            raise InputError("its time axis must come first. Transpose it, or read it with `load`.")

    def _check_times(self) -> None:
        if self.times is None:
            return
        times = _real_copy(self.times, "times", dates_as_seconds=True)
        if times.shape != (len(self),):
            raise InputError(
                f"times have shape {times.shape}; give one for each of {len(self)} steps."
            )
        self._keep("times", times)

        clock = self.clock
        if not np.isfinite(clock).all():
            step = self.steps[np.argmin(np.isfinite(clock))]
            raise InputError(f"the time of step {step} is missing. Mask or remove that step.")
        if not (rising := clock[1:] > clock[:-1]).all():
            before = int(np.argmin(rising))
            raise InputError(
                f"timestamps must increase, but step {self.steps[before + 1]} is at "
                f"{clock[before + 1]}, after {clock[before]}. Sort by time and drop repeats."
            )

    def _check_companions(self) -> None:
        if self.std is not None:
            self._keep("std", std := _as_columns(_real_copy(self.std, "std")))
            if std.shape != self.states.shape:
                raise InputError(f"std has shape {std.shape}; give {self.states.shape}.")
            if not ((std >= 0) & np.isfinite(std))[self.steps].all():
                raise InputError("std must be finite and not negative at every valid step.")
        for name in COMPANIONS:
            if getattr(self, name) is not None:
                try:
                    self._keep(name, rows := np.array(as_array(getattr(self, name)), ndmin=1))
                except ValueError:
                    raise InputError(f"{name} must be rows of one length.") from None
                if len(rows) not in (len(self), len(self) - 1):
                    raise InputError(
                        f"{name} have {len(rows)} rows; give one per step ({len(self)}) "
                        f"or one per transition ({len(self) - 1})."
                    )
        if self.columns is not None:
            self._keep("columns", columns := tuple(map(str, self.columns)))
            if len(columns) != self.dim:
                raise InputError(f"{len(columns)} column names were given; give {self.dim}.")


TrajectoryLike: TypeAlias = Trajectory | ArrayLike


def as_trajectory(value: TrajectoryLike, id: str) -> Trajectory:
    """Pass a trajectory through; wrap plain states, under an id for messages to use."""
    return value if isinstance(value, Trajectory) else Trajectory(value, id=id)


def described(trajectory: Trajectory, **fields: Any) -> Trajectory:
    """The same under another id, label, source, space or metadata, which need no check.

    Arrays may change too, if they are made in a way that keeps them valid.
    """
    twin = object.__new__(type(trajectory))
    vars(twin).update(vars(trajectory))
    for name, value in fields.items():
        twin._keep(name, value)
    return twin


def unchecked(states: Floats, id: str | None, **fields: Any) -> Trajectory:
    """For passing use, around float64 states of shape (time, dim) that are known to be valid."""
    bare = object.__new__(Trajectory)
    vars(bare).update(fields, states=states, id=id, precision="float64", metadata={})
    return bare


def _real_copy(values: ArrayLike, what: str, dates_as_seconds: bool = False) -> Floats:
    try:
        array = as_array(values)
        if dates_as_seconds:
            array = in_seconds(array)
        if array.dtype.kind in "biufO":
            return np.array(array, dtype=np.float64, order="C")
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise InputError(f"{what} must be real numbers, in rows of one length.") from None
    raise InputError(f"{what} must be real numbers, not {array.dtype.name}.")


def _as_columns(array: Floats) -> Floats:
    return array[:, np.newaxis] if array.ndim == 1 else array


def in_seconds(array: NDArray[Any]) -> NDArray[Any]:
    """Dates as seconds since 1970, and durations as seconds; numbers stay as they are."""
    if array.dtype == object and array.size and isinstance(array.flat[0], datetime):
        array = np.array([_since_epoch(moment) for moment in array.flat], "timedelta64[us]")
    if array.dtype.kind == "M":
        array = array - np.datetime64(0, "s")
    return array / np.timedelta64(1, "s") if array.dtype.kind == "m" else array


def _since_epoch(moment: datetime) -> timedelta:
    return moment - datetime(1970, 1, 1, tzinfo=moment.tzinfo and UTC)


def _checked_mask(given: ArrayLike, length: int) -> Bools:
    values = _real_copy(given, "the mask")
    if values.shape != (length,) or not ((values == 0) | (values == 1)).all():
        raise InputError(
            f"the mask must hold one True (valid) or False for each of {length} steps."
        )
    return values.astype(np.bool_)
