import os
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def rng(request):
    """Seeded by the test's own name, so every test sees the same numbers in any order."""
    return np.random.default_rng(list(request.node.name.encode()))


@pytest.fixture(scope="session")
def data_folder():
    folder = os.environ.get("WARPLENS_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("WARPLENS_DATA does not name a folder of real data")
    return Path(folder)
