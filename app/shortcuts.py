"""Shortcuts through private parts of Bokeh. They change what it costs, and nothing that it does."""

from typing import Any

from bokeh.core.has_props import HasProps
from bokeh.core.property.descriptors import PropertyDescriptor
from bokeh.core.serialization import Buffer, BytesRep, Serializer
from bokeh.core.types import ID

_MOST_INLINE_BYTES = 8192

Descriptor = PropertyDescriptor[Any]

_get_default = PropertyDescriptor._get_default
_has_unstable_default = PropertyDescriptor.has_unstable_default
_encode_bytes = Serializer._encode_bytes

_defaults: dict[tuple[Descriptor, type], Any] = {}
_instability: dict[tuple[Descriptor, type], bool] = {}


def take_shortcuts() -> None:
    PropertyDescriptor._get_default = _known_default  # type: ignore[method-assign]
    PropertyDescriptor.has_unstable_default = _is_known_unstable  # type: ignore[method-assign]
    Serializer._encode_bytes = _inline_if_small  # type: ignore[method-assign]


def _known_default(self: Descriptor, obj: HasProps) -> Any:
    """Bokeh copies and validates a default at each read, and reads all to add one model."""
    if "__themed_values__" in vars(obj):
        return _get_default(self, obj)
    if (key := (self, type(obj))) in _defaults:
        return _defaults[key]
    if self.name in obj._unstable_default_values:
        return obj._unstable_default_values[self.name]
    default = _get_default(self, obj)
    if not self.has_unstable_default(obj):
        _defaults[key] = default
    return default


def _is_known_unstable(self: Descriptor, obj: HasProps) -> bool:
    """Whether each model needs a default of its own, such as a list."""
    if (key := (self, type(obj))) not in _instability:
        _instability[key] = _has_unstable_default(self, obj)
    return _instability[key]


def _inline_if_small(self: Serializer, obj: bytes | memoryview) -> BytesRep:
    """Each array would take two frames of the websocket, and a change has a hundred small ones."""
    if memoryview(obj).nbytes > _MOST_INLINE_BYTES:
        return _encode_bytes(self, obj)
    return BytesRep(type="bytes", data=Buffer(ID(""), obj).to_base64())
