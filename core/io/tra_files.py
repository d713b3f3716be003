"""The reader for TRACLUS files: the dimensions, the count, then `id n x1 y1 x2 y2 …` for each."""

from itertools import islice

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io import limits
from warplens.io.files import OpenFile
from warplens.io.options import ReadOptions
from warplens.io.text_lines import numbered_lines, numbers_on
from warplens.io.tracks import Track, from_tracks
from warplens.names import counted


def read_tra(file: OpenFile, options: ReadOptions) -> Collection:
    lines = numbered_lines(file, options)
    head = [text for _, text in islice(lines, 2)]
    if len(head) < 2 or not all(text.isdecimal() and len(text) < 10 and int(text) for text in head):
        raise InputError(
            "it is no TRACLUS file, whose first two lines hold the numbers of dimensions and of "
            "trajectories. Add those, or give it the ending of its real format."
        )
    dim, count = map(int, head)
    limits.refuse_beyond(limits.MAX_COLUMNS, dim, "columns")
    tracks = []
    for line, text in lines:
        id, *cells = text.split()
        values = numbers_on(line, cells)
        if not len(values) or values[0] * dim != len(values) - 1:
            raise InputError(
                f"line {line} does not hold the number of points that follows its id. "
                "Correct it, or copy the file again."
            )
        tracks.append(Track(id, values[1:].reshape(-1, dim)))
    if len(tracks) != count:
        raise InputError(
            f"it announces {counted(count, 'trajectory')}, but holds {len(tracks):,}. "
            "Copy it again, or correct its second line."
        )
    columns = list("xyz"[:dim]) if dim <= 3 else [f"x{k}" for k in range(dim)]
    return from_tracks(tracks, columns, options, [f"TRACLUS: {counted(count, 'trajectory')}."])
