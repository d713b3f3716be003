"""How well planted differences are located and named, and how long explaining takes.

`python -m benchmarks.explaining DATA` prints the tables of docs/explaining.md.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import warplens as wl
from benchmarks.planting import KINDS, tally
from benchmarks.timing import Row, at_most, fastest
from warplens.analysis.mismatch.explanation import explain_result

# The thresholds were set on the second group, with seeds below 100.
HELD_OUT = {
    "CharacterTrajectories": "labelled/CharacterTrajectories.npz",
    "World model, another seed": "latent/pendulum_rssm_seed1_step1000.npz",
    "wav2vec2 speech": "latent/fsdd_wav2vec2_layer6.npz",
    "Expert pendulum": "robot/imitation_pendulum.npz",
    "LeRobot arm": "robot/lerobot_so101",
    "Ships": "gps/ais_nyharbor.parquet",
    "Shenzhen taxis": "gps/shenzhen_taxi_trips.parquet",
}
TUNED_ON = {
    "BasicMotions": "labelled/BasicMotions.npz",
    "GunPoint": "labelled/GunPoint.npz",
    "World model": "latent/pendulum_rssm_seed0_step1000.npz",
    "Porto taxis": "gps/porto_trips.csv",
    "Robot handover": "sample:handover",
}
SEEDS = range(1000, 1100)
AIM = 0.95


def load(data: Path, file: str) -> list[wl.Trajectory]:
    return list(wl.load(file if file.startswith("sample:") else data / file))


def run(data: Path | None) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for steps, dim, target in ((300, 64, 10), (4000, 64, 50), (1000, 768, 100), (100_000, 2, 200)):
        a = wl.Trajectory(rng.normal(size=(steps, dim)).cumsum(axis=0))
        b = wl.Trajectory(a.states + rng.normal(size=(steps, dim)).cumsum(axis=0) / 3)
        measure = wl.DTWMeasure(window=100)
        job = partial(explain_result, measure.compare(a, b), measure, a, b)
        seconds = fastest({"explain": job})["explain"]
        yield at_most(
            f"Explaining a result, {steps:,} steps, d = {dim}", 1e3 * seconds, target, "ms"
        )
    if data:
        counts = sum((tally(load(data, file), SEEDS) for file in HELD_OUT.values()), Counter())
        for name, whole in (("precision", "reported"), ("recall", "planted")):
            share = counts["hits"] / counts[whole]
            yield Row(f"Planted differences, {name}", f"{share:.3f}", f"≥ {AIM}", share >= AIM)


def print_row(name: str, counts: Counter[str]) -> None:
    each = counts["planted"] / len(KINDS)
    shares = [
        (counts["hits"], counts["reported"]),
        (counts["hits"], counts["planted"]),
        *((counts[kind], each) for kind in KINDS),
        (counts["blamed"], counts["moved"]),
        (counts["invented"], counts["copies"]),
    ]
    cells = (f"{part / whole:.3f}" if whole else "" for part, whole in shares)
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main(data: Path) -> None:
    columns = ["Data", "Precision", "Recall", *map(str.title, KINDS), "Dimension", "Invented"]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    total, weak = Counter(), Counter()
    for name, file in HELD_OUT.items():
        runs = load(data, file)
        print_row(f"{name}, d = {runs[0].dim}", counts := tally(runs, SEEDS))
        total, weak = total + counts, weak + tally(runs, SEEDS, strength=0.5)
    print_row("**All held out**", total)
    print_row("The same at half strength", weak)
    for name, file in TUNED_ON.items():
        runs = load(data, file)
        print_row(f"{name}, d = {runs[0].dim} (tuned on)", tally(runs, SEEDS))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
