"""How long large tables take to become collections."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import warplens as wl
from benchmarks.timing import Row, at_most, fastest

TAXI_TRIPS = "gps/shenzhen_taxi_trips.parquet"


def run(data: Path | None) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        if data is not None and (data / TAXI_TRIPS).exists():
            path, kind = data / TAXI_TRIPS, "real"
        else:
            path, kind = Path(folder, "trips.parquet"), "generated"
            _walks(26_448, 54).to_parquet(path)
        seconds = fastest({"load": partial(wl.load, path)})["load"]
        yield at_most(f"Parquet, 1.4 M points in 26,448 {kind} trips", seconds, 1, "s")

        tables = {
            "1,000 trajectories": _walks(1000, 1000),
            "1,000 trajectories, shuffled": _walks(1000, 1000).sample(frac=1, random_state=0),
            "1,000 trajectories, with dates": _walks(1000, 1000).assign(
                t=pd.date_range("2024", periods=10**6, freq="s")
            ),
            "20,000 trajectories": _walks(20_000, 50),
        }
        for title, table in tables.items():
            table.to_csv(path := Path(folder, "walks.csv"), index=False)
            times = fastest({"ours": partial(wl.load, path), "pandas": partial(pd.read_csv, path)})
            ratio = times["ours"] / times["pandas"]
            yield at_most(f"CSV of 1 M rows against pandas, {title}", ratio, 2, "×")


def _walks(count: int, steps: int) -> pd.DataFrame:
    x, y = np.random.default_rng(0).normal(size=(2, count, steps)).cumsum(axis=2).round(6)
    ids, times = np.indices((count, steps)).reshape(2, -1)
    return pd.DataFrame({"traj_id": ids, "t": times / 10, "x": x.ravel(), "y": y.ravel()})
