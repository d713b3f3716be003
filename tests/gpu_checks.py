"""The GPU's path against the plain tables of `naive`.

`test_gpu.py` runs this in numba's simulator, on tiny input. On a GPU, name this file to pytest:
the same checks then run on more, and on longer input.
"""

import sys
import threading
from contextlib import nullcontext
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from test_sweep import (
    NORMS,
    VARIANTS,
    build,
    close,
    naive_answer,
    random_trajectory,
    random_window,
    windows_of,
)

import warplens as wl
from warplens import progress, runtime
from warplens.errors import Cancelled
from warplens.kernels import cuda_costs, cuda_sweep
from warplens.kernels.cuda_scalars import IS_SIMULATED
from warplens.measures import cuda_jobs, cuda_tables, devices
from warplens.measures.curve import Curve

LONGEST, MANY_DIMENSIONS = (11, 7) if IS_SIMULATED else (90, 19)
WHOLE_TILE = {name: getattr(cuda_costs, name) for name in ("TILE", "OWN_ROWS", "OWN_COLUMNS")}
if IS_SIMULATED:
    sys.setswitchinterval(1e-5)  # Its scheduler spins, and holds the GIL for this long each turn.

# Compiled code says nothing of ∞ − ∞, or of ∞ · 0 in a spare lane. The simulator's numbers do.
pytestmark = pytest.mark.filterwarnings(r"ignore::RuntimeWarning:warplens\.kernels\..*")


@pytest.fixture(autouse=True)
def one_shared_array(monkeypatch):
    """The simulator can give two threads of a block two arrays. Ours also starts out as litter."""

    def array(block, shape, dtype, alignment=None):
        litter = np.linspace(-1e3, 1e3, shape, dtype=dtype.name)
        return block._allocations.setdefault(sys._getframe(1).f_lineno, litter)

    if IS_SIMULATED:
        monkeypatch.setattr("numba.cuda.simulator.kernelapi.FakeCUDAShared.array", array)


@pytest.fixture(autouse=True)
def tiny_blocks(monkeypatch):
    """In the simulator, where each thread is a real one, a few states fill strips and tiles."""
    if IS_SIMULATED:
        for name, value in {"TILE": 4, "OWN_ROWS": 2, "OWN_COLUMNS": 1}.items():
            monkeypatch.setattr(cuda_costs, name, value)
        monkeypatch.setattr(cuda_sweep, "AHEAD", 4)
        monkeypatch.setattr(cuda_tables, "_LEAST_PRODUCT_DIMENSIONS", MANY_DIMENSIONS)
        monkeypatch.setattr(cuda_tables, "_WARP", 4)
        monkeypatch.setattr(cuda_tables, "_MOST_LANES", 4)
        cuda_costs.cost_kernel.cache_clear()


def some(rng, count, dim=2, longest=LONGEST, shortest=1):
    return [random_trajectory(rng, n, dim) for n in rng.integers(shortest, longest + 1, count)]


def expected(measure, xs, ys):
    return np.array([[naive_answer(measure, a, b)[0] for b in ys] for a in xs])


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_rule_in_every_window(rng, monkeypatch, variant):
    monkeypatch.setattr(cuda_tables, "_PART_BYTES", 8 * 4 * LONGEST**2 // 5)
    for kind in windows_of(variant):
        for _ in range(100):
            (a,), bs = some(rng, 1, shortest=LONGEST // 2), some(rng, 1 if IS_SIMULATED else 3)
            window = random_window(rng, kind, [a], bs)
            measure = build(variant, window=window, local_metric=rng.choice(NORMS), device="cuda")
            if np.isfinite(answers := expected(measure, [a], bs)).all():
                break
        close(measure.pairwise([a], bs), answers)


@pytest.mark.parametrize("variant", ["normalised", "open_end", "erp"])
def test_ragged_matrices_in_many_tasks(rng, monkeypatch, variant):
    monkeypatch.setattr(cuda_jobs, "_GROUP", 3)
    monkeypatch.setattr(cuda_jobs, "_ENOUGH_PAIRS", 2)
    monkeypatch.setattr(cuda_jobs, "_TASK_CELLS", 1)
    measure, xs = build(variant, device="cuda"), [*some(rng, 4), random_trajectory(rng, 1, 2)]
    shares = []
    with progress.reporting_to(lambda _, share: shares.append(share)):
        close(measure.pairwise(xs), expected(measure, xs, xs))
    assert len(shares) > 3 and shares[-1] >= 0.8


@pytest.mark.parametrize("name", ["dtw", "erp"])
@pytest.mark.parametrize("height", [2, 8])
def test_parts_of_any_height_join_up(rng, monkeypatch, name, height):
    xs, ys = rng.normal(size=(1, 19, 2)), rng.normal(size=(2, 23, 2))
    monkeypatch.setattr(cuda_tables, "_PART_BYTES", 8 * 8 * height * (1 + (height > 2)))
    measure = wl.measure(name, window=2, device="cuda")
    close(measure.pairwise(xs, ys), measure.replace(device="cpu").pairwise(xs, ys))


def test_no_strip_reads_what_an_earlier_one_left_in_the_edge(rng):
    """Uneven clocks make a strip narrower than the one before it, and skips carry values far."""
    a, *bs = some(rng, 4, longest=3 * LONGEST, shortest=2 * LONGEST)
    measure = wl.ERPMeasure(window=wl.TimestampWindow(max_delta=0.3), device="cuda")
    close(measure.pairwise([a], bs), expected(measure, [a], bs))


def test_blocks_of_the_real_size(rng, monkeypatch):
    for name, value in WHOLE_TILE.items():
        monkeypatch.setattr(cuda_costs, name, value)
    monkeypatch.setattr(cuda_tables, "_WARP", 32)
    a, b = wl.Trajectory(rng.normal(size=(66, 1))), wl.Trajectory(rng.normal(size=(67, 1)))
    measure = wl.DTWMeasure(window=5, device="cuda")
    close(measure.distance(a, b), naive_answer(measure, a, b)[0])


@pytest.mark.parametrize("lengths", [(1030, 2), (2, 1030)])
def test_more_states_than_a_block_has_threads(rng, lengths):
    a, b = (wl.Trajectory(rng.normal(size=(n, 1))) for n in lengths)
    measure = wl.DTWMeasure(device="cuda")
    close(measure.distance(a, b), naive_answer(measure, a, b)[0])


@pytest.mark.parametrize(
    ("offset", "scale", "noise", "used"),
    [
        (0, 1, 1, "float32"),
        (1e9, 1, 1, "float32"),
        (0, 1, 1e-7, "float32"),
        (0, 1e30, 1, "float64"),
    ],
)
@pytest.mark.parametrize("dim", [3, MANY_DIMENSIONS])
def test_float32_keeps_its_digits(rng, offset, scale, noise, used, dim):
    x = rng.normal(size=(LONGEST // 2, dim))
    a, b = (wl.Trajectory(offset + scale * z) for z in (x, x + noise * rng.normal(size=x.shape)))
    measure = wl.DTWMeasure(precision="float32", device="cuda")
    result = measure.compare(a, b, return_alignment=False)
    assert_allclose(result.value, naive_answer(measure, a, b)[0], 1e-5)
    assert (result.diagnostics["device"], result.diagnostics["precision"]) == ("cuda", used)


@pytest.mark.parametrize(("precision", "tolerance"), [("float64", 1e-11), ("float32", 1e-4)])
@pytest.mark.parametrize("noise", [0, 1e-6, 0.02, 1])
def test_products_do_not_cancel(rng, precision, tolerance, noise):
    """The same long strides in both, so that the cheapest costs are small beside any centre."""
    x = 1e3 + rng.normal(size=(5 if IS_SIMULATED else 200, MANY_DIMENSIONS)).cumsum(axis=0)
    a, b = wl.Trajectory(x), wl.Trajectory(x + noise * rng.normal(size=x.shape))
    measure = wl.DTWMeasure(precision=precision, device="cuda")
    assert_allclose(measure.distance(a, b), naive_answer(measure, a, b)[0], tolerance)


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_decisions_at_epsilon_are_the_cpus(rng, precision):
    for x, y in rng.normal(size=(3 if IS_SIMULATED else 200, 2, 1, 40)):
        cost = wl.DTWMeasure().distance(x, y)
        for epsilon, edits in (cost, 0), (np.nextafter(cost, 0), 1):
            measure = wl.EDRMeasure(epsilon=epsilon, precision=precision, device="cuda")
            assert measure.distance(x, y) == edits


def test_fitted_metrics_frames_and_search(rng):
    xs = [rng.normal(size=(n, 3)) for n in (9, 12, 7, 10)]
    on_cpu = wl.PDTWMeasure(frame_size=2, local_metric="mahalanobis").fit(xs)
    found, wanted = (
        wl.Index(xs[1:], on_cpu.replace(device=device)).query(xs[:1], k=2)
        for device in ("cuda", "cpu")
    )
    assert_array_equal(found[0], wanted[0])
    close(found[1], wanted[1])


def test_diagnostics_name_the_device_that_gave_the_value():
    for name, device in ("dtw", "cpu"), ("soft_dtw", "cuda"):
        results = [wl.measure(name, device=d).compare([0, 1, 3], [0, 2]) for d in ("cuda", "auto")]
        assert [each.diagnostics["device"] for each in results] == [device, "cpu"]
        assert results[0].diagnostics.keys() == results[1].diagnostics.keys()


@pytest.mark.parametrize(
    ("given", "may"),
    [
        ({}, True),
        ({"device": "cpu"}, False),
        ({"normalize": "least_mean"}, False),
        ({"local_metric": "spherical"}, False),
    ],
)
def test_auto_gives_a_large_job_to_the_gpu_if_that_covers_it(rng, monkeypatch, given, may):
    monkeypatch.setattr(devices, "_CPU_CELL", 1e3)
    monkeypatch.setattr(devices, "_FEWEST_PAIRS", 1)
    monkeypatch.setattr(cuda_jobs, "tasks", tasks := Mock(wraps=cuda_jobs.tasks))
    if IS_SIMULATED:
        monkeypatch.setattr(cuda_jobs, "power", lambda *_, **__: 1)
    xs, measure = some(rng, 2), wl.DTWMeasure(**given)
    close(measure.pairwise(xs)[0, 1], measure.distance(*xs))
    assert tasks.called == (may and (IS_SIMULATED or cuda_jobs.is_fast_in_float64()))


def test_auto_leaves_a_gpu_that_fails_or_is_full(rng, monkeypatch):
    job = *wl.DTWMeasure()._value_plan, Curve(rng.normal(size=(5, 2)))
    assert cuda_jobs.power(*job, state_bytes=1e15) == 0
    monkeypatch.setattr(cuda_jobs, "is_fast_in_float64", lambda: True)
    monkeypatch.setattr(cuda_jobs._MEMORY, "launch", launch := Mock(side_effect=OSError))
    assert cuda_jobs.power(*job, state_bytes=0) == 0 and launch.called


def test_cancelling_stops_between_launches(monkeypatch):
    monkeypatch.setattr(cuda_tables, "_PART_BYTES", 64)
    stop, sweeps, sweep = threading.Event(), [], cuda_tables.Tables._sweep
    monkeypatch.setattr(
        cuda_tables.Tables, "_sweep", lambda *given: (sweeps.append(sweep(*given)), stop.set())
    )
    with runtime.cancellable(stop), pytest.raises(Cancelled):
        wl.DTWMeasure(device="cuda").distance(np.arange(50), np.arange(4))
    assert len(sweeps) == 1


@pytest.mark.parametrize(
    ("name", "given", "dim"),
    [
        ("soft_dtw", {"gamma": 0.3}, 17),
        ("soft_dtw", {"local_metric": "euclidean", "step_penalty": 0.2, "window": 1}, 2),
        ("soft_dtw_divergence", {"gamma": 1e-30, "local_metric": "cosine"}, 3),
    ],
)
def test_gradients(rng, name, given, dim):
    a, b = (rng.normal(size=(n, dim)) for n in (LONGEST - 2, LONGEST - 5))
    a = wl.Trajectory(a, mask=np.arange(len(a)) != 2)
    found, wanted = (
        wl.measure(name, **given, device=device).value_and_gradient(a, b)
        for device in ("cuda", "cpu")
    )
    close(found[0], wanted[0])
    assert_allclose(found[1], wanted[1], 1e-9, 1e-11)


@pytest.mark.parametrize(
    "given", [{"gamma": 0}, {"boundary": "open_end"}, {"local_metric": "cityblock"}]
)
def test_other_gradients_are_refused(given):
    with pytest.raises(wl.InputError, match="does not cover the gradient"):
        wl.SoftDTWMeasure(**given, device="cuda").gradient([0, 1], [1, 2])


@pytest.fixture
def to_gpu(torch, monkeypatch):
    """Moves a tensor there. In the simulator, the CPU's tensors stand in from the first call on."""
    if not IS_SIMULATED:
        with torch.cuda.stream(torch.cuda.Stream()):
            yield lambda tensor: tensor.cuda()
        return
    from warplens.learned import cuda_totals, soft_totals

    def pretend(tensor):
        memory = cuda_totals._TorchMemory("cpu", cuda_totals.cuda.stream())
        monkeypatch.setattr(soft_totals, "_stays_on_gpu", lambda _: True)
        monkeypatch.setattr(cuda_totals, "_memory_on", lambda _: nullcontext(memory))
        monkeypatch.setattr(cuda_totals, "_view", lambda t: FakeCUDAArray(t.numpy()))
        monkeypatch.setattr(torch, "empty", lambda shape, **kind: torch.full(shape, -77, **kind))
        return tensor

    from numba.cuda.simulator.cudadrv.devicearray import FakeCUDAArray

    yield pretend


@pytest.mark.parametrize("given", [{"divergence": False, "window": 1}, {"timing_weight": 0.5}])
def test_the_loss_stays_on_the_gpu(rng, torch, monkeypatch, to_gpu, given):
    monkeypatch.setattr(cuda_tables, "_PART_BYTES", 1 if "window" in given else 2**20)
    longest = 6 if IS_SIMULATED else 300
    sides = [torch.from_numpy(rng.normal(size=(2, longest, 2))) for _ in "xy"]
    lengths, loss = ([longest, 3], [2, longest - 1]), wl.SoftDTWLoss(0.5, **given)

    def results(x, y):
        values = loss(x.requires_grad_(), y.requires_grad_(), *lengths)
        assert values.device == x.device
        return values.detach(), *torch.autograd.grad(values @ values.new_tensor([1, -2]), (x, y))

    wanted = results(*(side.clone() for side in sides))
    for found, right in zip(results(*map(to_gpu, sides)), wanted, strict=True):
        assert_allclose(found.cpu(), right, 1e-7, 1e-9)
    if "window" in given:
        with torch.no_grad():
            close(loss(*map(to_gpu, sides), *lengths).cpu(), wanted[0])


if not IS_SIMULATED:

    @pytest.mark.parametrize("variant", VARIANTS)
    @pytest.mark.parametrize(("count", "longest", "dim"), [(3, 2500, 3), (100, 140, 21)])
    def test_a_full_gpu_against_the_cpu(rng, variant, count, longest, dim):
        """A race would show here, as a result that changes from one run to the next."""
        xs = some(rng, count, dim, longest, shortest=longest * 9 // 10)
        measure = build(variant, device="cuda")
        found = measure.pairwise(xs)
        assert_allclose(found, measure.replace(device="cpu").pairwise(xs), 1e-9, 1e-9)
        assert_array_equal(found, measure.pairwise(xs))
