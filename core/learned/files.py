"""Models as safetensors files: arrays, and one JSON configuration. Nothing in them is executed."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from warplens.data import LatentSpace, Trajectory
from warplens.data.trajectory import LARGEST_VALUE
from warplens.declared import look_up
from warplens.errors import InputError
from warplens.io.damage import damage_reported
from warplens.io.limits import MAX_FILE_BYTES, refuse_beyond
from warplens.io.writing import written_whole
from warplens.learned.cells import Cells
from warplens.learned.model import Arrays, Model, blank_network
from warplens.learned.options import KINDS
from warplens.learned.region import Region

VERSION = 1
SUFFIX = ".safetensors"
_KEY = "warplens_model"


def write_model(path: Path, model: Model, resume: Arrays | None = None) -> None:
    """A checkpoint is a model, the best so far, with what is needed to `resume`."""
    text, arrays = _contents(model)
    arrays |= prefixed("resume", resume or {})
    header = {_KEY: text, "sha256": _checksum(text, arrays)}
    with written_whole(path) as stream:
        stream.write(safetensors.numpy.save(arrays, header))


def read_model(path: Path) -> tuple[Model, Arrays]:
    """The model, and what a checkpoint has beside it. This takes no more memory than the file."""
    try:
        if not path.is_file():
            raise InputError("there is no such file. `warplens train` makes a model.")
        refuse_beyond(MAX_FILE_BYTES, path.stat().st_size, "bytes")
        with damage_reported("a model from `warplens train`", "Copy it again, or train it again"):
            return _read(path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def digest(model: Model) -> str:
    return _checksum(*_contents(model))


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}."
    return {k.removeprefix(start): array for k, array in arrays.items() if k.startswith(start)}


def _contents(model: Model) -> tuple[str, Arrays]:
    region, origin = model.region, model.region.origin
    configuration = {
        "version": VERSION,
        "kind": model.options.key,
        "options": model.options.values(),
        "space": asdict(origin.space or LatentSpace()),
        "columns": origin.columns,
        "cell_width": model.cells.width,
        "record": model.record,
    }
    arrays: Arrays = {"origin": origin.states, "scales": region.weights, "box": region.box}
    arrays |= {"centres": model.cells.centres, "seen": model.seen}
    return json.dumps(configuration), arrays | prefixed("network", model.weights)


def _checksum(text: str, arrays: Arrays) -> str:
    checksum = hashlib.sha256(text.encode())
    for name in sorted(arrays):
        checksum.update(f"{name}{arrays[name].shape}".encode() + arrays[name].tobytes())
    return checksum.hexdigest()


def _read(path: Path) -> tuple[Model, Arrays]:
    with safetensors.safe_open(path, "numpy") as file:
        header = file.metadata() or {}
        _require(_KEY in header, "it has no configuration")
        stated = json.loads(header[_KEY])
        if stated["version"] != VERSION:
            raise InputError(
                f"it is a model of version {stated['version']!r:.20}, and this warplens reads "
                f"version {VERSION}. Upgrade warplens."
            )
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    _require(header["sha256"] == _checksum(header[_KEY], arrays), "its checksum is wrong")

    options = look_up(KINDS, stated["kind"], "learned measure")(**stated["options"])
    space = LatentSpace(**stated["space"])
    origin = Trajectory(arrays["origin"], space=space, columns=stated["columns"])
    centres, dim = arrays["centres"], origin.dim
    _require(1 / LARGEST_VALUE < stated["cell_width"] < LARGEST_VALUE, "its cells have no size")
    _require(len(origin) == 1 and len(centres) > 1, "it has no region")
    _require(options.key != "trjsr" or dim == 2, "its image is not flat")
    _check(arrays, {"scales": (dim,), "box": (2, dim), "centres": (len(centres), dim)}, np.float64)
    _check(arrays, {"seen": (arrays["seen"].size,)}, np.uint64)

    cells, weights = Cells(centres, float(stated["cell_width"])), under("network", arrays)
    shapes = {k: v.shape for k, v in blank_network(options, cells).state_dict().items()}
    _require(weights.keys() == shapes.keys(), "its layers do not fit its configuration")
    _check(weights, shapes, np.float32)
    region = Region(origin, arrays["scales"], arrays["box"])
    record = dict(stated["record"])
    model = Model(options, region, cells, weights, arrays["seen"], record, str(path))
    return model, under("resume", arrays)


def _check(arrays: Arrays, shapes: dict[str, Any], kind: type) -> None:
    for name, shape in shapes.items():
        found = arrays[name]
        _require(
            found.shape == shape and found.dtype == kind, f"{name} has the wrong shape or type"
        )
        _require(np.isfinite(found).all(), f"{name} is not finite")


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
