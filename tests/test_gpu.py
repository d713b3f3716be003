"""What can be known of the GPU's path without a GPU."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import nullcontext
from importlib import import_module
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numba
import numpy as np
import pytest

import warplens as wl
from warplens.measures import devices, elastic, soft_dtw
from warplens.measures.curve import Curve

needs_extra = pytest.mark.skipif(
    not (find_spec("numba_cuda") or os.environ.get("CI")), reason="needs the cuda extra"
)


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


@needs_extra
def test_the_kernels_in_the_simulator():
    checks = str(Path(__file__).with_name("gpu_checks.py"))
    done = python("-m", "pytest", "-qx", "--tb=short", checks, NUMBA_ENABLE_CUDASIM="1")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def compiled(monkeypatch, tmp_path):
    """Each launch compiles its kernel for an H100 instead, and adds the PTX to this list."""
    cuda, jobs = import_module("numba.cuda"), import_module("warplens.measures.cuda_jobs")
    wheel = Path(import_module("nvidia").__path__[0], "cuda_nvcc", "bin")
    assembler = shutil.which("ptxas", path=wheel) or "ptxas"
    programs, seen, source = [], set(), tmp_path / "kernel.ptx"

    def launch(kernel, grid, block, *arguments):
        signature = numba.void(*map(kernel.typeof_pyval, arguments))
        if (kernel, signature) in seen:
            return
        seen.add((kernel, signature))
        programs.append(cuda.compile_ptx(kernel.py_func, signature, cc=(9, 0))[0])
        source.write_text(programs[-1])
        command = [assembler, "-v", "-arch=sm_90", source, "-o", source.with_suffix(".cubin")]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert " 0 bytes stack frame, 0 bytes spill stores" in report
        assert int(re.search(r"Used (\d+) registers", report)[1]) * block <= 2**16
        assert "call.uni" not in programs[-1]

    h100 = SimpleNamespace(compute_capability=(9, 0))
    memory = SimpleNamespace(empty=np.ones, send=np.array, fetch=np.array, launch=launch, stream=0)
    monkeypatch.setattr(cuda.dispatcher, "get_current_device", lambda: h100)
    monkeypatch.setattr(cuda, "event", Mock)
    monkeypatch.setattr(jobs, "_MEMORY", memory)
    monkeypatch.setattr(jobs, "_first_gpu", nullcontext)
    for module in elastic, soft_dtw:
        monkeypatch.setattr(module, "gpu", lambda: jobs)
    return programs


@needs_extra
@pytest.mark.thorough
def test_every_sweep_compiles_and_stays_in_registers(compiled):
    x, steps = np.arange(300.0), [{}, {"boundary": "open_begin"}, {"max_slope": 3}]
    algebras = [("dtw", {}), ("dtw", {"normalize": "path_length"}), ("discrete_frechet", {})]
    measures = [(name, given | more) for (name, given), more in product(algebras, steps)]
    measures += [("soft_dtw", given) for given in steps[:2]]
    measures += [("erp", {}), ("edr", {"epsilon": 1}), ("twed", {})]
    for name, given in measures:
        wl.measure(name, **given, device="cuda").distance(x, x)
    for penalty in 0, 1:
        wl.SoftDTWMeasure(step_penalty=penalty, device="cuda").gradient(x[:9], x)
    assert sum("cuda_sweep" in program for program in compiled) == len(measures) + 2
    assert sum("fill_gradient" in program for program in compiled) == 1


@needs_extra
@pytest.mark.thorough
def test_every_cost_compiles_and_those_at_a_threshold_round_as_the_cpus(compiled):
    x = np.arange(20.0)
    wl.EDRMeasure(epsilon=1, precision="float32", device="cuda").distance(x, x)
    (exact,) = (program for program in compiled if "fill_costs" in program)
    assert "mul.rn.f64" in exact and "fma." not in exact and ".f32" not in exact
    norms = ["euclidean", "sqeuclidean", "cityblock", "chebyshev"]
    for norm, precision in product(norms, ["float64", "float32"]):
        wl.DTWMeasure(local_metric=norm, precision=precision, device="cuda").distance(x, x)
    costs = [program for program in compiled if "fill_costs" in program]
    assert (len(costs), sum("fma.rn.f32" in program for program in costs)) == (7, 2)


@needs_extra
@pytest.mark.parametrize(("count", "steps"), [(600, 128), (60, 5000), (2, 200_000)])
def test_memory_is_bounded_however_large_the_job(compiled, count, steps):
    memory, sizes = elastic.gpu()._MEMORY, []
    memory.launch = lambda *_: None
    memory.empty = lambda shape, dtype: sizes.append(np.prod(shape)) or np.broadcast_to(1.0, shape)
    wl.DTWMeasure(device="cuda").pairwise(np.zeros((count, steps, 1)))
    assert 2**29 < 8 * max(sizes) <= 2**30


@needs_extra
def test_a_gradient_beyond_the_limit_is_refused(compiled):
    elastic.gpu()._MEMORY.launch = lambda *_: None
    with pytest.raises(wl.InputError, match="Use a window"):
        wl.SoftDTWMeasure(device="cuda").gradient(np.zeros(30_000), np.zeros(30_000))


@pytest.mark.parametrize(
    ("shape", "given", "wins"),
    [
        ((4000, 128, 64), {}, True),
        ((4000, 128, 64), {"power": 0}, False),
        ((4000, 128, 64), {"power": 0.02}, False),
        ((4000, 128, 64), {"cores": 256}, False),
        ((4000, 128, 64), {"window": 5}, False),
        ((400, 128, 64), {}, False),  # Done before the GPU has started.
        ((50_000, 10, 2), {}, False),  # Listing a pair takes longer than comparing it.
        ((8, 100_000, 8), {}, False),  # Each pair would have one multiprocessor.
    ],
)
def test_auto_takes_the_gpu_only_where_it_wins(monkeypatch, shape, given, wins):
    card = SimpleNamespace(power=lambda *_, **__: given.get("power", 1))
    monkeypatch.setattr(devices, "gpu", lambda: card)
    monkeypatch.setattr(devices, "has_cuda_extra", lambda: True)
    monkeypatch.setattr(devices, "core_count", lambda: given.get("cores", 16))
    xs = [Curve(np.zeros(shape[1:]))] * shape[0]
    plan = wl.DTWMeasure(window=given.get("window"))._value_plan
    assert devices.gpu_wins(*plan, xs, xs) is wins


def test_auto_stays_on_the_cpu_without_a_gpu(monkeypatch, rng):
    refusal = Mock(side_effect=wl.InputError("CUDA finds no GPU."))
    monkeypatch.setattr(devices, "gpu", refusal)
    monkeypatch.setattr(devices, "has_cuda_extra", lambda: True)
    monkeypatch.setattr(devices, "_CPU_CELL", 1.0)
    xs = rng.normal(size=(40, 9, 2))
    assert (wl.DTWMeasure().pairwise(xs) == wl.DTWMeasure(device="cpu").pairwise(xs)).all()
    refusal.assert_called_once()


def test_only_asking_for_cuda_imports_it():
    code = (
        "import sys, warplens as wl\n"
        "wl.DTWMeasure().pairwise([[1, 2]] * 100)\n"
        "assert 'numba.cuda' not in sys.modules\n"
        "wl.DTWMeasure(device='cuda').compare([1, 2], [3])"
    )
    message = python("-c", code, CUDA_VISIBLE_DEVICES="").stderr.splitlines()[-1]
    cause = "CUDA finds no GPU" if find_spec("numba_cuda") else "needs numba_cuda"
    assert "InputError" in message and cause in message


@pytest.mark.parametrize("line", ["compare a.npy b.npy", "matrix many.npy"])
def test_the_flag_names_the_missing_extra(run, monkeypatch, line):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    devices.gpu.cache_clear()
    code, _, errors = run(f"{line} --measure dtw --device cuda")
    assert code and "[cuda]" in errors and "Traceback" not in errors


@pytest.mark.parametrize("device", ["auto", "cpu"])
def test_the_other_devices_are_the_cpu(run, device):
    output = run(f"compare a.npy b.npy --measure dtw --device {device} --json")[1]
    assert json.loads(output)["diagnostics"]["device"] == "cpu"


@pytest.mark.parametrize(
    "given", [{"local_metric": "haversine"}, {"normalize": "least_mean"}, {"multiscale_radius": 3}]
)
def test_what_the_gpu_does_not_cover_is_refused(given):
    with pytest.raises(wl.InputError, match="does not cover"):
        wl.DTWMeasure(**given, device="cuda")
