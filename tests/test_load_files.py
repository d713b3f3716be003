"""What `load` accepts as a source, and how it refuses broken and oversized files."""

import io
import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import pytest

from warplens import InputError
from warplens.io import limits, load

STATES = np.arange(24.0).reshape(2, 4, 3)


def saved(save, *arrays, **named):
    save(stream := io.BytesIO(), *arrays, **named)
    return stream.getvalue()


def declaring(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return saved(np.lib.format.write_array_header_1_0, header)


def zipped(name, content, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        archive.writestr(name, content)
    return stream.getvalue()


FILES = {
    "a.npy": saved(np.save, STATES),
    "a.npz": saved(np.savez_compressed, z=STATES, lengths=[4, 2], dt=0.1),
    "a.csv": b'id,time,x,y\na,2024-01-01,1.5,2\n"a",2024-01-02,3,4\nb,2024-01-01,5,6e1\n',
}


@pytest.mark.parametrize("name", FILES)
def test_paths_and_file_objects(name, tmp_path):
    path = tmp_path / name.upper()
    path.write_bytes(FILES[name])
    with path.open("rb") as file:
        assert [len(load(source)) for source in (path, str(path), file, file)] == [2] * 4
        assert not file.closed


def test_a_numpy_upload_needs_no_name():
    assert len(load(io.BytesIO(FILES["a.npz"]))) == 2


def test_sources_that_are_no_files(tmp_path):
    for source, message in [
        (tmp_path / "gone.npz", "gone.npz: there is no such file"),
        (tmp_path, "is a folder with no file"),
        ("sample:gone", "Choose from 'pendulum'"),
        (io.StringIO("x\n1\n"), "binary mode"),
        (3.5, "float: it is neither a file nor data"),
    ]:
        with pytest.raises(InputError, match=message):
            load(source)


BROKEN = [
    ("a.npz", b"", "empty"),
    ("a.npz", FILES["a.npz"][:-40], "truncated"),
    ("a.npy", FILES["a.npy"][:-8], "needs 192 bytes, but 184 follow"),
    ("a.npy", FILES["a.csv"], "not a numpy file"),
    ("a.csv", FILES["a.npz"], "starts as a .npz file"),
    ("a.csv", bytes(100), "not a text table"),
    ("a.doc", b"text", "does not end in one of .npy"),
    ("a.npz", zipped("sheet.xml", "text"), "without arrays"),
    ("a.npz", zipped("z.npy", FILES["a.npy"], zipfile.ZIP_BZIP2), "not packed as numpy"),
    ("a.npy", declaring((10**12, 3)), "needs 24,000,000,000,000 bytes"),
    ("a.npz", zipped("z.npy", declaring((10**12, 3))), "needs 24,000,000,000,000 bytes"),
    ("a.npy", declaring((10**12, 0, 3)), "is empty"),
]


@pytest.mark.parametrize(("name", "content", "message"), BROKEN, ids=[case[2] for case in BROKEN])
def test_broken_files(name, content, message):
    with pytest.raises(InputError, match=f"^{name}: .*{message}"):
        load(io.BytesIO(content), name=name)


@pytest.mark.parametrize("name", FILES)
def test_damage_raises_nothing_but_input_errors(name):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(150):
        content = bytearray(FILES[name])
        content[rng.integers(len(content))] = rng.integers(256)
        try:
            load(io.BytesIO(content[: rng.integers(2 * len(content))]), name=name)
        except InputError:
            refused += 1
    assert refused > 50


def test_pickles_are_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    trap = np.array([Trap()])
    assert len(load(io.BytesIO(saved(np.savez, z=STATES, infos=trap)))) == 2
    with pytest.raises(InputError, match="pickled"):
        load(io.BytesIO(saved(np.save, trap)))
    assert not (tmp_path / "sprung").exists()


def test_a_zip_bomb_is_refused_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 2**20)
    bomb = io.BytesIO(saved(np.savez_compressed, z=np.zeros((2**20, 2))))
    load(io.BytesIO(FILES["a.npz"]))  # imports the reader, which would count as memory
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="zip bomb"):
            load(bomb)
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_VALUES", "MAX_TRAJECTORIES"])
def test_limits(name, limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="the limit is 1"):
        load(io.BytesIO(FILES[name]), name=name)


def test_arrays_load_without_pandas():
    code = (
        "import sys, warplens.io as io; io.load('sample:teaching'); print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
