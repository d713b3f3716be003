"""How a delimited text file is written: its separator, its header and its decimal mark."""

import csv
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from warplens.errors import AmbiguityError, InputError
from warplens.io import limits
from warplens.io.cells import decimal_mark, is_missing, is_number
from warplens.io.columns import role_of
from warplens.io.options import ReadOptions

# On a tie the earlier one wins: "1,5;2,5" holds two numbers under both ";" and ",".
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
TITLE_ROWS = 10

Rows = dict[int, list[str]]  # by the number of the line that ends the row, from 1


@dataclass(frozen=True)
class Dialect:
    separator: str
    is_padded: bool  # with blanks after the separator
    decimal: str | None
    names: list[str] | None
    width: int
    title_lines: int
    lines_before_data: int


def find_dialect(lines: list[str], options: ReadOptions) -> Dialect:
    """Judge by the first lines of the file."""
    # Beside decimal commas, a comma can separate cells only if they are quoted.
    allows_comma = options.decimal != "," or any('"' in line for line in lines)
    marks = [mark for mark in SEPARATORS if allows_comma or mark != ","]
    splits = {mark: _split(lines, mark) for mark in options.separator or marks}
    scores = {separator: _score(rows) for separator, rows in splits.items()}
    # Spaces also stand inside dates and names, so they separate only where nothing else does.
    separator = max(scores, key=lambda mark: (any(scores[mark]), mark != " ", scores[mark]))
    if not any(scores[separator]) and not options.separator:  # a single column
        separator = "," if allows_comma else ";"
    rows = splits[separator]
    if not rows:
        raise InputError("it holds no table. Give one row for each point.")
    limits.refuse_beyond(limits.MAX_COLUMNS, max(map(len, rows.values())), "columns")

    header, first_data = _find_header(rows, options.header)
    data = [row for line, row in rows.items() if line >= first_data]
    if not data:
        raise InputError("it has a header, but no rows of numbers. Give one row for each point.")
    names = None
    if header is not None:
        first, *rest = rows[header]
        # numpy.savetxt writes its header as a comment.
        names = [first.lstrip("# "), *rest] if first != "#" or separator != " " else rest
    return Dialect(
        separator=separator,
        is_padded=separator == " " or any(f"{separator} " in line for line in lines),
        decimal=options.decimal or _usual_decimal_mark(data),
        names=names,
        width=max(map(len, [*data, names or []])),
        title_lines=sum(line < (header or first_data) for line in rows),
        lines_before_data=header or first_data - 1,
    )


def _split(lines: list[str], separator: str) -> Rows:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = {}
    with suppress(csv.Error):  # a cell beyond csv's size limit: judge by the rows before it
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                rows[reader.line_num] = cells
    return rows


def _is_data(cell: str) -> bool:
    """A number, or a whole polyline."""
    return is_number(cell) or cell == "[]" or (cell.startswith("[[") and cell.endswith("]]"))


def _score(rows: Rows) -> tuple[int, int]:
    """The right separator gives rows of one width, and the most numbers."""
    widths = Counter(len(row) for row in rows.values() if len(row) > 1)
    if 2 * widths.total() < len(rows) - TITLE_ROWS or not widths:
        return 0, 0
    width = widths.most_common(1)[0][0]
    regular = [row for row in rows.values() if len(row) == width]
    numbers = sum(map(_is_data, chain.from_iterable(regular)))
    return (numbers, len(regular)) if numbers > 1 else (0, 0)


def _usual_decimal_mark(data: list[list[str]]) -> str | None:
    marks = Counter(
        decimal_mark([cell]) for row in data for cell in row[:50] if not cell.isdecimal()
    )
    return max(".,", key=marks.__getitem__) if marks["."] or marks[","] else None


def _find_header(rows: Rows, has_header: bool | None) -> tuple[int | None, int]:
    """The line of the header, if there is one, and the first line of data."""
    votes: Counter[int] = Counter()
    for row in list(rows.values())[len(rows) // 2 :]:
        for place, cell in enumerate(row):
            votes[place] += 0 if is_missing(cell) else 1 if _is_data(cell) else -1
    numeric = [place for place, vote in votes.items() if vote > 0]
    if not numeric:
        raise InputError(
            "it has no rows of numbers. Give one row for each point and one column "
            "for each dimension."
        )

    def is_data(row: list[str]) -> bool:
        return len(row) > numeric[-1] and all(_is_data(row[place]) for place in numeric)

    def name_count(line: int) -> tuple[int, int]:
        row = rows[line]
        cells = [row[place] for place in numeric if place < len(row)]
        return sum(not (_is_data(c) or is_missing(c)) for c in cells), sum(map(bool, row))

    def usual_count(line: int) -> int:
        return sum(role_of(cell) is not None for cell in rows[line])

    complete = next((line for line, row in rows.items() if is_data(row)), max(rows) + 1)
    above = [line for line in rows if line < complete]
    # Usual names tell a header from a row of units; failing that, titles stand above it.
    best = max(above, key=lambda line: (name_count(line), usual_count(line), line), default=None)
    if best is not None and name_count(best)[0]:
        is_comment = rows[best][0].startswith("#")
        is_title = name_count(best)[1] == 1 < len(numeric)
        if has_header is None:
            # A lone name above two columns may head one column of numbers with decimal commas.
            has_header = not (is_title and (is_comment or len(votes) > 2))
        return (best if has_header else None), best + 1

    first = next((line for line in rows if not rows[line][0].startswith("#")), min(rows))
    if has_header is None:
        has_header = _is_numbered_header(rows, first)
    return (first, first + 1) if has_header else (None, first)


def _is_numbered_header(rows: Rows, line: int) -> bool:
    """pandas names the columns of an array 0, 1, 2, …, which also looks like data."""
    row = rows[line]
    has_index = row[0] == ""
    if row[has_index:] != [str(k) for k in range(len(row) - has_index)]:
        return False
    is_measured = any(decimal_mark(cells) for cells in rows.values())
    if has_index or (is_measured and len(row) > 2):
        return True
    if is_measured and len(row) == 2:
        raise AmbiguityError(
            f"line {line} is 0, 1, which may name the columns or be the first point. "
            "Pass header=True or header=False.",
            header=(True, False),
        )
    return False
