"""The table of docs/learned.md: `python -m benchmarks.learned_ranks TRIPS T2VEC TRJSR`."""

import sys
from collections.abc import Sequence
from functools import partial

import numpy as np

import warplens as wl
from warplens.learned.measures import LearnedMeasure
from warplens.measures.embedding import EmbeddingMeasure

EPSILONS = 200, 250, 300, 350, 400, 500, 600, 800, 1000, 1400
twin_ranks = partial(wl.twin_ranks, downsampling=[0.6], least_steps=30)


class EndsMeasure(EmbeddingMeasure):
    """What the protocol gives away: twins start and end within one step of each other."""

    key = title = "ends"

    def _embed(self, members: Sequence[wl.Trajectory]) -> np.ndarray:
        return np.array([each.valid_states[[0, -1]].ravel() for each in members])


def tuned(name: str, trips: Sequence[wl.Trajectory]) -> wl.Measure:
    """With the ε that does best at 60% dropped, on trips that are not in the test."""
    tried = {str(e): wl.measure(name, local_metric="haversine", epsilon=e) for e in EPSILONS}
    table = twin_ranks(trips, tried, queries=300, sizes=[5000], distortion=[]).table()
    ranks = {epsilon: row["60% dropped"] for epsilon, row in table.items()}
    print(name, ranks, file=sys.stderr)
    return tried[min(ranks, key=ranks.get)]


def exact_rows(seen: wl.Collection) -> dict[str, wl.Measure]:
    lcss, edr = (tuned(name, seen) for name in ("lcss", "edr"))
    return {
        "DTW": wl.measure("dtw", local_metric="haversine"),
        f"LCSS, ε = {lcss.epsilon} m": lcss,
        f"EDR, ε = {edr.epsilon} m": edr,
        "EDwP": wl.measure("edwp", local_metric="haversine"),
        "First and last point": EndsMeasure(),
    }


def learned_rows(trips: wl.Collection, trained: LearnedMeasure) -> dict[str, wl.Measure]:
    split = {name: trained.training[name] for name in ("seed", "hold_out")}
    control = partial(wl.train, trips, trained.key, steps=0, **split)
    if trained.key == "t2vec":
        controls = {"untrained": control(pretraining=0), "only its cells trained": control()}
    else:
        controls = {"untrained": control(), "untrained, 128 × 162": control(height=128, width=162)}
    return {trained.title: trained} | {f"{trained.title}, {k}": v for k, v in controls.items()}


def print_rows(rows: dict[str, wl.Measure], unseen: wl.Collection) -> None:
    for name, measure in rows.items():
        study = twin_ranks(unseen, [measure], queries=1000, sizes=[5000], distortion=[0.6])
        ranks = " | ".join(f"{r.mean_rank:.2f} ± {r.standard_error:.2f}" for r in study.ranks)
        clean, dropped, _ = study.ranks
        last = f"{dropped.first:.1%} | {1000 * clean.cpu_seconds:.3g}"
        print(f"| {name} | {ranks} | {last} |", flush=True)


def main(file: str, *model_files: str) -> None:
    trips, models = wl.load(file), list(map(wl.open_model, model_files))
    seen = np.any([model.has_seen(trips) for model in models], axis=0)
    print_rows(exact_rows(trips[seen]), trips[~seen])
    for model in models:
        print_rows(learned_rows(trips, model), trips[~seen])


if __name__ == "__main__":
    main(*sys.argv[1:])
