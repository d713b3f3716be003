"""How much one file may hold. Sizes are checked before anything of that size is allocated."""

from warplens.errors import InputError

MAX_FILE_BYTES = 4 * 2**30
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_VALUES = 500_000_000  # 4 GB once they are float64
MAX_TRAJECTORIES = 1_000_000
MAX_COLUMNS = 50_000

# Measured data packs by a factor below 10 and a zip bomb by about 1,000. Small files are exempt,
# because constant arrays pack as well as a bomb does.
MAX_PACKING_RATIO = 200
ALWAYS_UNPACKED_BYTES = 128 * 2**20


def refuse_beyond(limit: int, amount: int, what: str) -> None:
    if amount > limit:
        raise InputError(
            f"it holds {amount:,} {what}, and the limit is {limit:,}. Save a smaller part of it."
        )
