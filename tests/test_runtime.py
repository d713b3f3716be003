import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info, threadpool_limits

import warplens as wl
from warplens.errors import Cancelled
from warplens.runtime import cancellable, check_cancelled, run_all, serial_blas


@pytest.mark.parametrize("name", ["dtw", "frechet"])
def test_work_stops_when_cancelled(rng, name):
    stop, runs = threading.Event(), rng.normal(size=(2, 3000, 2))
    stop.set()
    for job in lambda m: m.compare(*runs), lambda m: m.pairwise(runs[:, :50]):
        with cancellable(stop), pytest.raises(Cancelled):
            job(wl.measure(name))


def test_a_failure_on_another_thread_reaches_the_caller():
    caller, failed = threading.current_thread(), threading.Event()

    def task():
        if threading.current_thread() is caller:
            failed.wait(10)
        else:
            failed.set()
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run_all([task] * 4, threads=2)


def test_a_failure_is_not_hidden_by_the_helpers_that_it_cancels(monkeypatch):
    caller, together = threading.current_thread(), threading.Barrier(3)

    def task():
        together.wait(10)
        if threading.current_thread() is caller:
            return
        if threading.current_thread().name.endswith("1"):
            raise ZeroDivisionError
        while True:
            check_cancelled()

    with ThreadPoolExecutor(2) as pool, pytest.raises(ZeroDivisionError):
        monkeypatch.setattr("warplens.runtime._pool", lambda _: pool)
        run_all([task] * 3, threads=3)


def test_concurrent_jobs_agree_and_leave_blas_as_it_was(rng):
    runs, measure = rng.normal(size=(40, 30, 32)), wl.DTWMeasure()
    expected = measure.pairwise(runs, threads=1)
    before = [library["num_threads"] for library in threadpool_info()]
    with ThreadPoolExecutor(6) as visitors:
        for job in [visitors.submit(partial(measure.pairwise, runs)) for _ in range(12)]:
            assert_allclose(job.result(), expected, 1e-12)
    assert [library["num_threads"] for library in threadpool_info()] == before


def test_values_do_not_depend_on_the_number_of_blas_threads(rng):
    runs, found = rng.normal(size=(2, 500, 300)), set()
    for threads in 1, 2:
        with threadpool_limits(threads):
            found.add(wl.DTWMeasure(local_metric="mahalanobis").fit(runs).distance(*runs))
    assert len(found) == 1


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_blas_is_held_and_let_go_whichever_thread_came_before(rng):
    """The app's jobs each have a thread, and one may still be alive as the next starts."""
    a, b = rng.normal(size=(40, 300)), rng.normal(size=(1000, 300))
    measure = wl.DTWMeasure(window=7)
    with threadpool_limits(2), ThreadPoolExecutor(1) as other:
        usual, first = blas_threads(), measure.distance(a, b)
        assert other.submit(serial_blas(blas_threads)).result() == {1}
        assert other.submit(measure.distance, a, b).result() == first
        with serial_blas:
            other.submit(serial_blas.__enter__).result()
        assert blas_threads() == {1}
        other.submit(serial_blas.__exit__).result()
        assert blas_threads() == usual


def test_a_blas_that_is_loaded_later_is_held_too():
    code = (
        "from threadpoolctl import threadpool_info\n"
        "from warplens.runtime import serial_blas\n"
        "with serial_blas: import scipy.linalg\n"
        "with serial_blas: print({each['num_threads'] for each in threadpool_info()})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "{1}"


def test_a_cache_file_with_another_signatures_code_is_not_used(tmp_path):
    (script := tmp_path / "doubling.py").write_text(
        "from warplens.kernels.jit import kernel\n"
        "@kernel\n"
        "def double(x): return x + x\n"
        "print(double(2), double(0.25))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.check_output([sys.executable, script], env=environment)
    for_integers, for_floats = sorted(tmp_path.rglob("*double*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    assert subprocess.check_output([sys.executable, script], env=environment).split() == [
        b"4",
        b"0.5",
    ]


def test_an_install_with_nowhere_to_cache_works_and_leaves_nothing(tmp_path):
    code = (
        "from numba.core.caching import CacheImpl\n"
        "del CacheImpl._locator_classes[1:]\n"  # All but NUMBA_CACHE_DIR.
        "import warplens.kernels.blocks, os; print(os.listdir(os.environ['TMPDIR']))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": "", "TMPDIR": str(tmp_path)}
    assert b"warplens-" in subprocess.check_output([sys.executable, "-c", code], env=environment)
    assert not any(tmp_path.iterdir())


def test_the_core_imports_nothing_heavy():
    code = "import sys, warplens; print({'panel', 'bokeh', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.thorough
def test_the_sweep_is_right_without_vector_extensions():
    """A processor without AVX-512 gets strips of another height."""
    tests = Path(__file__).with_name("test_sweep.py")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        str(tests),
        "-k",
        "fused-normalised or tiles-lcss_steps",
    ]
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    finished = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout
