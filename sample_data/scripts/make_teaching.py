"""Construct one 2-D route, and copies that each differ from it in a single way. Needs numpy."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

STEPS, SECONDS = 81, 8.0


def route(progress: NDArray[np.float64]) -> NDArray[np.float64]:
    """An S-bend 10 units wide, for progress from 0 to 1."""
    return np.stack([10 * progress, 2 * np.sin(2 * np.pi * progress)], axis=1)


def main() -> None:
    even = np.linspace(0, 1, STEPS)
    sparse = even[::10]
    spike = route(even)
    spike[STEPS // 4, 1] += 2
    there_and_back = np.interp(even, [0, 0.45, 0.6, 1], [0, 0.65, 0.4, 1])
    # The share of the duration at each step, and the states.
    trajectories = {
        "route": (even, route(even)),
        "other_speed": (even, route(even + 0.12 * np.sin(2 * np.pi * even))),
        "offset": (even, route(even) + np.array([0, 0.5])),
        "spike": (even, spike),
        "backtrack": (even, route(there_and_back)),
        "reversed": (even, route(1 - even)),
        "sparse": (sparse, route(sparse)),
    }
    shares, states = zip(*trajectories.values(), strict=True)
    np.savez_compressed(
        Path(__file__).parent.parent / "teaching.npz",
        values=np.concatenate(states),
        offsets=np.cumsum([0, *map(len, states)]),
        times=SECONDS * np.concatenate(shares),
        ids=list(trajectories),
        columns=["x", "y"],
        source="constructed",
    )


if __name__ == "__main__":
    main()
