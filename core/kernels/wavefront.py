"""Moving `Lanes` between memory and registers, in the layout of the sweep.

The lanes hold a strip of rows for one or more pairs: lane = row · pairs + pair. The number of
pairs is the length of the tuple `slots`, so it is known when compiling. A *state* is `Lanes` or a
tuple of states; an *edge* is an array with one row for each `Lanes` in it, its *channels*.
Nothing here checks bounds: callers pad their arrays.
"""

from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from warplens.kernels.lanes import LANES, VECTOR, lanes_type, shuffle, widen

Slots = tuple[int, ...]
SOLO: Slots = (0,)
GROUP = LANES // 4  # The pairs that share the lanes in a batch.
INTERLEAVED: Slots = tuple(range(GROUP))

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


@_intrinsic
def splat(typing: Any, number: Any) -> Any:
    """The number in every lane."""
    return lanes_type(number), lambda context, builder, _, values: widen(
        context, builder, number, *values
    )


@_intrinsic
def strip_rows(typing: Any, slots: Any) -> Any:
    """Each lane's row within the strip."""
    rows = VECTOR([float(lane // len(slots)) for lane in range(LANES)])
    return lanes_type(slots), lambda *_: rows


@_intrinsic
def channel_count(typing: Any, state: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return context.get_constant(types.intp, len(_channels(builder, state, values[0])))

    return types.intp(state), emit


@_intrinsic
def first_channel(typing: Any, state: Any) -> Any:
    return lanes_type(state), lambda _, builder, __, values: _channels(builder, state, *values)[0]


@_intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """`array.flat[at : at + LANES]`, as float64."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return _as_float64(builder, _read(builder, data, values[1], LANES))

    return lanes_type(array, types.intp), emit


@_intrinsic
def load_rows(typing: Any, array: Any, at: Any, stride: Any, slots: Any) -> Any:
    """Row r of the strip from `array.flat[at + r · stride]` onwards."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        offset, parts = values[1], []
        for _ in range(LANES // len(slots)):
            parts.append(_read(builder, data, offset, len(slots)))
            offset = builder.add(offset, values[2])
        while len(parts) > 1:
            both = range(2 * parts[0].type.count)
            parts = [
                shuffle(builder, parts[k], parts[k + 1], both) for k in range(0, len(parts), 2)
            ]
        return _as_float64(builder, parts[0])

    return lanes_type(array, types.intp, types.intp, slots), emit


@_intrinsic
def store_value(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    """Put the lanes in `array.flat[at : at + LANES]`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        _write(builder, data, values[1], values[2])

    return types.void(array, types.intp, lanes), emit


@_intrinsic
def shift_down(typing: Any, state: Any, edge: Any, at: Any, slots: Any) -> Any:
    """Move every row of the state down by one; the top row comes from `edge[:, at]` onwards."""
    pairs = len(slots)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        shifted = []
        for lanes, data in _beside_edge(context, builder, state, edge, values):
            top = _read(builder, data, values[2], pairs)
            top = shuffle(builder, top, top, list(range(pairs)) * (LANES // pairs))
            shifted.append(shuffle(builder, top, lanes, range(LANES - pairs, 2 * LANES - pairs)))
        return _assemble(context, builder, state, iter(shifted))

    return state(state, edge, types.intp, slots), emit


@_intrinsic
def store_row(typing: Any, state: Any, edge: Any, at: Any, row: Any, slots: Any) -> Any:
    """Put one row of the state in `edge[:, at]` onwards. A constant row costs least."""
    pairs = len(slots)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        first_lane = builder.mul(values[3], values[3].type(pairs))
        for lanes, data in _beside_edge(context, builder, state, edge, values):
            spilled = cgutils.alloca_once(builder, ir.DoubleType(), size=LANES)
            _write(builder, spilled, first_lane.type(0), lanes)
            _write(builder, data, values[2], _read(builder, spilled, first_lane, pairs))

    return types.void(state, edge, types.intp, types.intp, slots), emit


def _channels(builder: Any, kind: Any, state: Any) -> list[Any]:
    if kind == lanes_type:
        return [state]
    parts = zip(kind, cgutils.unpack_tuple(builder, state), strict=True)
    return [lanes for part in parts for lanes in _channels(builder, *part)]


def _assemble(context: Any, builder: Any, kind: Any, channels: Iterator[Any]) -> Any:
    if kind == lanes_type:
        return next(channels)
    parts = [_assemble(context, builder, part, channels) for part in kind]
    return context.make_tuple(builder, kind, parts)


def _beside_edge(context: Any, builder: Any, state: Any, edge: Any, values: Any) -> list[Any]:
    """Each channel of the state, with a pointer to its row of the edge."""
    array = context.make_array(edge)(context, builder, values[1])
    width = builder.extract_value(array.shape, 1)
    return [
        (lanes, builder.gep(array.data, [builder.mul(width, width.type(channel))]))
        for channel, lanes in enumerate(_channels(builder, state, values[0]))
    ]


def _read(builder: Any, data: Any, offset: Any, count: int) -> Any:
    vector = ir.VectorType(data.type.pointee, count)
    return builder.load(builder.bitcast(builder.gep(data, [offset]), vector.as_pointer()), align=4)


def _write(builder: Any, data: Any, offset: Any, vector: Any) -> None:
    address = builder.bitcast(builder.gep(data, [offset]), vector.type.as_pointer())
    builder.store(vector, address, align=8)


def _as_float64(builder: Any, vector: Any) -> Any:
    return vector if vector.type == VECTOR else builder.fpext(vector, VECTOR)
