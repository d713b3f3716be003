"""Options for a minute or two on a CPU, for several, and as in the papers."""

from typing import Any

from warplens.declared import look_up
from warplens.errors import InputError
from warplens.learned.options import KINDS, Options

_SHORT_RUN = {"anneal": True, "patience": 4, "drop_rates": (0, 0.2, 0.4, 0.6, 0.8)}
_T2VEC = _SHORT_RUN | {
    "steps": 1500,
    "learning_rate": 0.003,
    "validate_every": 300,
    "validation_size": 1000,
    "layers": 1,
    "bidirectional": True,
    "merge_repeats": True,
    "cells": 6000,
    "least_hits": 10,
    "neighbors": 10,
}
_TRJSR = _SHORT_RUN | {
    "steps": 1000,
    "batch_size": 16,
    "learning_rate": 0.002,
    "validate_every": 250,
    "validation_size": 250,
    "width": 480,
    "height": 320,
    "span": 20,
}
_QUICK = {"steps": 800, "validate_every": 100}

PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "quick": {
        "t2vec": _T2VEC | _QUICK | {"batch_size": 64, "size": 128, "cells": 3000},
        "trjsr": _TRJSR | _QUICK | {"steps": 400, "blocks": 1},
    },
    "cpu": {"t2vec": _T2VEC, "trjsr": _TRJSR},
    "paper": {"t2vec": {}, "trjsr": {}},
}


def options_for(kind: str, preset: str, **changes: Any) -> Options:
    declared = look_up(KINDS, kind, "learned measure")
    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. Choose from: {', '.join(PRESETS)}.")
    return declared(**PRESETS[preset][kind] | changes)
