"""The way from one latent space into another: a map fitted on episodes that both encoded."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from warplens.arrays import Floats
from warplens.data import Collection, CollectionLike, Trajectory, as_collection
from warplens.data.compatibility import MAP_KEY, check_comparable
from warplens.errors import InputError
from warplens.names import choose, counted, listed
from warplens.runtime import serial_blas

METHODS = {"procrustes": "an orthogonal Procrustes map", "linear": "a linear map"}
HELD_OUT_EVERY = 4
POOR_RESIDUAL = 0.7  # The map then explains less than half of the variance.
RIDGES = np.logspace(-14, 0, 29)  # relative to the largest squared singular value


@dataclass(frozen=True, eq=False)
class SpaceMap:
    """x ↦ x @ matrix + offset, from the space of `source` into that of `target`.

    `residual` is the root-mean-square error on the held-out episodes, over their spread around the
    target's mean: 0 is exact, and 1 no better than that mean. `residual_before` is the same without
    the map, if the dimensions allow it.
    """

    method: str
    matrix: Floats
    offset: Floats
    source: Trajectory  # one of each side, to stand for its space and columns
    target: Trajectory
    fitted_on: tuple[str, ...]
    held_out: tuple[str, ...]
    residual: float
    residual_before: float | None

    @property
    def sentence(self) -> str:
        before = "" if self.residual_before is None else f", from {self.residual_before:.0%}"
        warning = " That is poor: distances will mostly show the map's error."
        return (
            f"Mapped by {METHODS[self.method]}, fitted on {counted(len(self.fitted_on), 'episode')}"
            f". On {len(self.held_out):,} held out, the residual is {self.residual:.0%} of the "
            f"states' spread{before}.{warning * (self.residual > POOR_RESIDUAL)}"
        )

    def describe(self) -> dict[str, Any]:
        """What `diagnostics` records."""
        return {
            "method": self.method,
            "from_model": self.source.space and self.source.space.model,
            "fitted_episodes": len(self.fitted_on),
            "held_out_episodes": len(self.held_out),
            "held_out_residual": self.residual,
            "residual_before": self.residual_before,
            "sha256": hashlib.sha256(self.matrix.tobytes() + self.offset.tobytes()).hexdigest(),
        }

    @serial_blas
    def apply(self, runs: CollectionLike) -> Collection:
        """The same trajectories in the target's space, each with a record of this map."""
        runs = as_collection(runs)
        check_comparable([self.source, *runs])
        record, fitted = self.describe(), set(self.fitted_on)
        mapped = [
            replace(
                run,
                states=np.nan_to_num(run.states, posinf=0, neginf=0) @ self.matrix + self.offset,
                # Exact for each dimension; the correlations that the map creates are lost.
                std=None if run.std is None else np.sqrt(run.std**2 @ self.matrix**2),
                space=self.target.space,
                columns=self.target.columns,
                metadata={**run.metadata, MAP_KEY: record | {"was_fitted_on": run.id in fitted}},
            )
            for run in runs
        ]
        return runs.noting(self.sentence, trajectories=mapped)


@serial_blas
def fit_map(
    source: CollectionLike,
    target: CollectionLike,
    method: str = "procrustes",
    *,
    fit_on: Sequence[str] | str | None = None,
) -> SpaceMap:
    """Fit a map on the episodes that have the same id on both sides, step by step.

    Prior rollouts are random draws, so they pair up only if nothing else does.

    Args:
        source: Trajectories in the space to leave.
        target: The same episodes in the space to reach.
        method: "procrustes" rotates, reflects and shifts, so distances stay as they are. "linear"
            is any affine map, by ridge regression with generalised cross-validation.
        fit_on: The ids to fit on, with `*` for any text. The other pairs are held out; by
            default, every fourth is.
    """
    if method not in METHODS:
        raise InputError(f"There is no map {method!r}. Choose from: {', '.join(METHODS)}.")
    sides = as_collection(source), as_collection(target)
    fitted, held_out = _split(_paired_ids(*sides), fit_on)
    x, y = _paired_states(*sides, fitted)
    x_mean, y_mean = x.mean(axis=0), y.mean(axis=0)
    matrix = (_orthogonal if method == "procrustes" else _ridge)(x - x_mean, y - y_mean)
    offset = y_mean - x_mean @ matrix

    x, y = _paired_states(*sides, held_out)
    if not (spread := float(np.linalg.norm(y - y_mean))):
        raise InputError("The target's states never change, so no map can be judged. Use others.")
    return SpaceMap(
        method,
        matrix,
        offset,
        source=sides[0][fitted[0]],
        target=sides[1][fitted[0]],
        fitted_on=tuple(fitted),
        held_out=tuple(held_out),
        residual=float(np.linalg.norm(x @ matrix + offset - y)) / spread,
        residual_before=float(np.linalg.norm(x - y)) / spread if x.shape == y.shape else None,
    )


def _paired_ids(source: Collection, target: Collection) -> list[str]:
    shared = [id for id in source.ids if id in target]
    paired = [id for id in shared if source[id].source != "prior"] or shared
    if len(paired) < 2:
        raise InputError(
            f"A map needs two episodes with the same id on both sides, one to fit and one to test "
            f"it. The ids are {listed(source.ids, 4)} and {listed(target.ids, 4)}. Encode the same "
            "episodes with both models."
        )
    for side in source, target:
        check_comparable([side[id] for id in paired])
    return paired


def _split(ids: list[str], fit_on: Sequence[str] | str | None) -> tuple[list[str], list[str]]:
    if fit_on:
        try:
            fitted = set(choose([fit_on] if isinstance(fit_on, str) else fit_on, ids, "paired id"))
        except InputError as error:
            raise InputError(f"The map cannot be fitted: {error}") from None
    else:
        fitted = set(ids) - set(ids[::-HELD_OUT_EVERY])
    if len(fitted) == len(ids):
        raise InputError("Every pair would be fitted on. Leave one out, to test the map on it.")
    return [id for id in ids if id in fitted], [id for id in ids if id not in fitted]


def _paired_states(source: Collection, target: Collection, ids: list[str]) -> tuple[Floats, Floats]:
    xs, ys = [], []
    for a, b in ((source[id], target[id]) for id in ids):
        if len(a) != len(b) or not len(steps := np.intersect1d(a.steps, b.steps)):
            raise InputError(
                f"{a.name} has {len(a.steps):,} valid steps on one side and {len(b.steps):,} on "
                "the other, which do not pair up. Encode the same steps with both models."
            )
        xs.append(a.states[steps])
        ys.append(b.states[steps])
    return np.concatenate(xs), np.concatenate(ys)


def _orthogonal(x: Floats, y: Floats) -> Floats:
    """U Vᵀ of the singular value decomposition of xᵀy (Schönemann, 1966)."""
    u, _, vt = np.linalg.svd(x.T @ y, full_matrices=False)
    return np.asarray(u @ vt)


def _ridge(x: Floats, y: Floats) -> Floats:
    """Plain least squares would follow the noise where steps are few for the dimensions."""
    u, values, vt = np.linalg.svd(x, full_matrices=False)
    projected = u.T @ y
    unexplained = np.sum((y - u @ projected) ** 2)
    penalties = RIDGES[:, np.newaxis] * (values[0] ** 2 or 1.0)
    lost = penalties / (values**2 + penalties)
    errors = unexplained + lost**2 @ np.sum(projected**2, axis=1)
    freedom = len(x) - 1 - len(values) + lost.sum(axis=1)  # Centring took one.
    best = penalties[np.argmin(errors / np.maximum(freedom, 1e-100) ** 2)]
    return np.asarray(vt.T * (values / (values**2 + best)) @ projected)
