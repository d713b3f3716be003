"""The unit of numeric times, from their name or their size."""

from warplens.arrays import Floats
from warplens.names import words

_SPELLINGS = {
    1e-9: "ns nsec nsecs nanos nanosec nanoseconds",
    1e-6: "us µs μs usec usecs micros microsec microseconds",  # the micro sign, and the letter mu
    1e-3: "ms msec msecs millis millisec milliseconds",
    1.0: "s sec secs seconds utc",
    60.0: "min mins minutes",
    3600.0: "h hr hrs hours",
    86400.0: "days",
}
SECONDS_IN = {unit: seconds for seconds, units in _SPELLINGS.items() for unit in units.split()}
# Unix times since 1973 lie beyond these sizes, and no plausible count of seconds does.
_UNIX_UNITS = {"ns": 1e17, "us": 1e14, "ms": 1e11}


def unit_of(name: str) -> str | None:
    """The unit of time that ends a name such as "time (ms)"."""
    parts = words(name)
    return parts[-1] if len(parts) > 1 and parts[-1] in SECONDS_IN else None


def unit_by_size(earliest: float) -> str:
    return next((unit for unit, size in _UNIX_UNITS.items() if earliest > size), "s")


def as_seconds(values: Floats, unit: str) -> Floats:
    scale = SECONDS_IN[unit]
    # Dividing by 1000 rounds correctly, where multiplying by 0.001 does not.
    return values * scale if scale >= 1 else values / round(1 / scale)
