"""Export to npz: trajectory k is `states[offsets[k]:offsets[k + 1]]`."""

from typing import IO, Any

import numpy as np

from warplens.data import Collection
from warplens.data.trajectory import COMPANIONS
from warplens.io import export_fields as fields
from warplens.io.stored import narrowed_states


def write_npz(runs: Collection, stream: IO[bytes]) -> None:
    fields.check_exportable(runs)
    arrays: dict[str, Any] = {
        "states": np.concatenate([narrowed_states(run) for run in runs]),
        "offsets": np.cumsum([0, *map(len, runs)]),
        "ids": runs.ids,
        **fields.shared_space(runs),
    }
    if not (valid := fields.valid_steps(runs)).all():
        arrays["mask"] = valid
    for name in ("times", "std", *COMPANIONS):
        parts = [getattr(run, name) for run in runs]
        layouts = {
            None if part is None or part.dtype.hasobject else (len(run) - len(part), part.shape[1:])
            for run, part in zip(runs, parts, strict=True)
        }
        if len(layouts) == 1 and None not in layouts:
            arrays[name] = np.concatenate(parts)
    for key, values in fields.descriptions(runs).items():
        is_plain = all(map(np.isscalar, values))
        arrays[key] = values if is_plain else ["" if v is None else str(v) for v in values]
    if columns := fields.shared_columns(runs):
        arrays["columns"] = columns
    arrays |= {f"meta_{name}": values for name, values in fields.plain_metadata(runs).items()}
    np.savez(stream, **arrays)
