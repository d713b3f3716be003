"""How much one `load` may read. Sizes are checked before anything of that size is allocated."""

import math

from warplens.errors import InputError

MAX_FILE_BYTES = 4 * 2**30
MAX_DOCUMENT_BYTES = 2**29  # JSON and XML take ten times their size once they are parsed
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_VALUES = 500_000_000  # 4 GB once they are float64
MAX_TRAJECTORIES = 2_000_000
MAX_COLUMNS = 50_000
MAX_FILES = 200_000

# Measured data packs by a factor below 10 and a zip bomb by about 1,000. Small files are exempt,
# because constant arrays pack as well as a bomb does.
MAX_PACKING_RATIO = 200
ALWAYS_UNPACKED_BYTES = 128 * 2**20


def refuse_beyond(limit: int, amount: int, what: str) -> None:
    if amount > limit:
        raise InputError(
            f"it holds {amount:,} {what}, and the limit is {limit:,}. Save a smaller part of it."
        )


class Budget:
    """Counts what is read from all the files of one `load`; what is never read costs nothing."""

    def __init__(self) -> None:
        self.stored = self.values = self.unpacked = 0

    def admit(self, size: int) -> None:
        """Count a file as it lies on disk or was uploaded."""
        self.stored += size
        refuse_beyond(MAX_FILE_BYTES, self.stored, "bytes")

    def spend(self, shape: tuple[int, ...], itemsize: int = 0) -> None:
        """Count an array that is about to be read."""
        self.values += math.prod(shape)
        refuse_beyond(MAX_VALUES, self.values, "values")
        self.unpack(math.prod(shape) * max(itemsize, 1))

    def unpack(self, size: int) -> None:
        self.unpacked += size
        refuse_beyond(MAX_UNPACKED_BYTES, self.unpacked, "bytes when unpacked")
        if self.unpacked > max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * self.stored):
            raise InputError(
                f"it unpacks to {self.unpacked:,} bytes, over {MAX_PACKING_RATIO} times its size, "
                "as a zip bomb does. If it is real data, save it uncompressed."
            )
