"""Print every target beside its measured figure, as Markdown; fail if one is missed."""

import argparse
import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_info

from benchmarks.timing import Row, at_most
from warplens.kernels.lanes import LANES

SECTIONS = (
    "peers",
    "elastic",
    "geometric",
    "metrics",
    "survey",
    "budgets",
    "loading",
    "search",
    "exploring",
    "explaining",
    "ensembles",
    "lessons",
    "audit",
    "editing",
    "learned",
    "scaling",
    "app",
)


def rows(section: str, data: Path | None) -> Iterator[Row]:
    module = import_module(f"benchmarks.{section}")
    if section == "app":
        return (at_most(*figures) for figures in module.run())
    return iter(module.run() if section in ("metrics", "budgets") else module.run(data))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", choices=SECTIONS, action="append")
    parser.add_argument("--data", type=Path, help="a folder of real data sets to time as well")
    arguments = parser.parse_args()

    blas = ", ".join({str(each.get("architecture")) for each in threadpool_info()})
    print(f"numba {version('numba')}, numpy {version('numpy')}, {LANES} lanes, BLAS for {blas}")
    missed = 0
    for section in arguments.only or SECTIONS:
        print("\n| Job | Measured | Target |\n|---|---|---|")
        for row in rows(section, arguments.data):
            missed += not row.met
            verdict = "" if row.met else " **missed**"
            print(f"| {row.job} | {row.measured} | {row.target}{verdict} |", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
