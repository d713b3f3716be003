import gc
import os
import re
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from browser import Server, Visitor, chromium, chromium_path

from warplens.app.cli import main

gc.set_threshold(20_000)  # With the usual 700, collecting takes an eighth of numba's compile time.


def pytest_collection_modifyitems(items):
    """The longest files first, so that no worker is left alone with one at the end."""
    sizes = Counter(item.path for item in items)
    slow = {
        item.path
        for item in items
        if any(mark.name in ("browser", "thorough") for mark in item.iter_markers())
    }
    items.sort(key=lambda item: (item.path not in slow, -sizes[item.path], item.path))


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


@pytest.fixture(scope="session")
def torch():
    """PyTorch is an extra, so only CI must have it."""
    return import_module("torch") if os.environ.get("CI") else pytest.importorskip("torch")


@pytest.fixture
def run(monkeypatch, capsys, tmp_path, rng):
    """Run a command line among a few files; give its exit code, output and messages."""
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", rng.normal(size=(30, 3)))
    np.save("b.npy", rng.normal(size=(24, 3)))
    np.save("many.npy", rng.normal(size=(5, 20, 3)))
    np.save("flat.npy", rng.normal(size=(20, 2)))

    def run(line):
        monkeypatch.setattr(sys, "argv", ["warplens", *line.split()])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="module")
def browser():
    if chromium_path() is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Chromium is neither on PATH nor named by WARPLENS_CHROMIUM")
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def server(browser, folder, served):
    """`warplens serve` in `folder`, on the files that the module's fixture `served` names."""
    with Server.warplens(folder, *served) as running:
        yield running
        assert not re.search("Traceback|Warning", running.log), running.log


@pytest.fixture
def visitor(browser):
    visitor = Visitor(browser)
    yield visitor
    visitor.close()
    assert visitor.faults == []
