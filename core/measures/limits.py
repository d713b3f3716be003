"""Jobs too large to start, or to finish."""

from warplens.errors import InputError

MOST_MATRIX_ENTRIES = 2**30
MOST_CELLS = 10**12


def check_cells(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"This pair has {cells:.1e} cells, beyond the limit of {MOST_CELLS:.0e}. "
            "Use a window, or fewer steps."
        )


def overflow() -> InputError:
    return InputError("The costs overflow. Rescale the states or the local metric.")


def check_matrix(rows: int, columns: int) -> None:
    if (entries := rows * columns) > MOST_MATRIX_ENTRIES:
        raise InputError(
            f"A {rows:,} × {columns:,} matrix takes {entries / 2**27:,.0f} GiB, "
            f"beyond the limit of {MOST_MATRIX_ENTRIES // 2**27}. Write it to disk with MatrixJob, "
            "or with `warplens matrix -o NAME.zarr`."
        )
