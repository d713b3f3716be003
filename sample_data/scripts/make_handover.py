"""Extract the two-arm handover demonstrations from robosuite's wheel. Needs numpy and h5py.

pip download --no-deps robosuite==1.4.1
python make_handover.py robosuite-1.4.1-py3-none-any.whl
"""

import io
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

DEMONSTRATIONS = "robosuite/models/assets/demonstrations/handover/panda_panda/demo.hdf5"
ARM = [*(f"joint{k}" for k in range(1, 8)), "finger1", "finger2"]
HAMMER = ["x", "y", "z", "qw", "qx", "qy", "qz"]
COLUMNS = [f"arm{k}_{part}" for k in (0, 1) for part in ARM] + [f"hammer_{c}" for c in HAMMER]


def align_signs(quaternions: list[NDArray[np.float64]]) -> None:
    """q and -q are one rotation: keep each episode continuous, and all on one side, in place."""
    for episode in quaternions:
        turns = np.sum(episode[1:] * episode[:-1], axis=1)
        episode[1:] *= np.cumprod(np.where(turns < 0, -1, 1))[:, np.newaxis]
    everything = np.concatenate(quaternions)
    mean_rotation = np.linalg.eigh(everything.T @ everything).eigenvectors[:, -1]
    mean_rotation *= np.sign(mean_rotation[0])
    for episode in quaternions:
        episode *= np.sign((episode @ mean_rotation).mean())


def main(wheel: str) -> None:
    with zipfile.ZipFile(wheel) as archive:
        content = io.BytesIO(archive.read(DEMONSTRATIONS))
    with h5py.File(content) as file:
        ids = sorted(file["data"], key=lambda name: int(name.removeprefix("demo_")))
        simulator_states = [file["data"][name]["states"][:] for name in ids]
        actions = [file["data"][name]["actions"][:] for name in ids]

    # A simulator state is the clock, then positions, then velocities.
    positions = [states[:, 1 : 1 + len(COLUMNS)] for states in simulator_states]
    align_signs([episode[:, -4:] for episode in positions])
    np.savez_compressed(
        Path(__file__).parent.parent / "handover.npz",
        values=np.concatenate(positions).astype(np.float32),
        offsets=np.cumsum([0, *map(len, positions)]),
        times=np.concatenate([states[:, 0] for states in simulator_states]).round(6),
        actions=np.concatenate(actions).astype(np.float32),
        ids=ids,
        columns=COLUMNS,
        source="observed",
    )


if __name__ == "__main__":
    main(sys.argv[1])
