import naive
import naive_learned
import numpy as np
import pytest

import warplens as wl

WINDOWS = {
    "none": (None, lambda n, m: np.ones((n, m), bool)),
    "band": (2, lambda n, m: naive.band(n, m, 2)),
    "itakura": (wl.ItakuraWindow(), lambda n, m: naive.itakura(n, m, 2.0)),
}


@pytest.fixture
def draw(torch, rng):
    return lambda *shape: torch.tensor(rng.normal(size=shape), requires_grad=True)


def test_the_example_of_the_definition(torch):
    x = torch.tensor([[[0.0], [1.0]]], requires_grad=True)
    y = torch.tensor([[[0.0], [2.0]]])
    raw = wl.SoftDTWLoss(divergence=False)(x, y)
    raw.backward()
    assert raw.dtype == torch.float32 and raw.item() == pytest.approx(0.673437, abs=1e-6)
    assert x.grad.ravel().tolist() == pytest.approx([-0.052852, -1.469224], abs=1e-6)
    assert wl.SoftDTWLoss()(x, y).item() == pytest.approx(0.967148, abs=1e-6)


@pytest.mark.parametrize("name", WINDOWS)
def test_values_and_both_gradients_match_autograd_through_the_recurrence(torch, draw, name):
    window, allowed = WINDOWS[name]
    sizes = [(1, 1), (1, 5), (6, 1), (35, 9), (7, 34)]
    xs, ys = ([draw(size[side], 5) for size in sizes] for side in (0, 1))
    found = wl.SoftDTWLoss(3.0, window=window, divergence=False)(xs, ys)
    plain = torch.stack(
        [
            naive_learned.soft_dtw(
                torch, (x[:, None] - y).square().sum(2), 3.0, allowed(len(x), len(y))
            )
            for x, y in zip(xs, ys, strict=True)
        ]
    )
    weights = torch.arange(1.0, 6).double()
    torch.testing.assert_close(found, plain)
    torch.testing.assert_close(*(torch.autograd.grad(v, xs + ys, weights) for v in (found, plain)))


@pytest.mark.parametrize("gamma", [1e-9, 0.1, 10.0])
@pytest.mark.parametrize("window", [None, 4])
def test_it_is_the_measure(draw, gamma, window):
    x, y = draw(40, 100, 3), draw(40, 70, 3)  # Several strips, and several tasks.
    found = wl.SoftDTWLoss(gamma, window=window)(x, y)
    found.sum().backward()
    measure = wl.SoftDTWDivergenceMeasure(gamma=gamma, window=window)
    for k in (0, 39):
        assert found[k].item() == pytest.approx(measure.distance(x[k], y[k]))
        np.testing.assert_allclose(x.grad[k], measure.gradient(x[k], y[k]), atol=1e-8)
        np.testing.assert_allclose(y.grad[k], measure.gradient(y[k], x[k]), atol=1e-8)


@pytest.mark.parametrize("options", [{}, {"window": 1, "divergence": False}, {"timing_weight": 5}])
def test_gradcheck(torch, draw, options):
    loss = wl.SoftDTWLoss(0.7, **options)
    pair = draw(2, 6, 2), draw(2, 5, 2)
    assert torch.autograd.gradcheck(lambda x, y: loss(x, y, [6, 3], [2, 5]), pair)


def test_timing_is_the_phase_error_along_the_expected_alignment(torch):
    phase = torch.linspace(0, 1, 50, dtype=torch.float64)[:, None]
    x, y = (4 * phase).sin(), (4 * phase[::2] ** 2).sin()
    weights = wl.SoftDTWMeasure(gamma=0.01).expected_alignment(x, y)
    errors = np.subtract.outer(np.linspace(0, 1, 50), np.linspace(0, 1, 25)) ** 2
    shape, timing = wl.SoftDTWLoss(0.01, divergence=False).terms([x], [y])
    assert timing.item() == pytest.approx((weights * errors).sum() / 37.5, rel=1e-3)
    both = wl.SoftDTWLoss(0.01, divergence=False, timing_weight=3)([x], [y])
    assert both.item() == pytest.approx(shape.item() + 3 * timing.item())
    assert [term.item() for term in wl.SoftDTWLoss(0.01).terms([x], [x])] == [0, 0]


def test_padding_takes_no_part(torch, draw):
    x, y = draw(2, 6, 2).detach(), draw(2, 4, 2)
    x[1, 3:] = torch.nan
    loss = wl.SoftDTWLoss()
    found = loss(x.requires_grad_(), y, torch.tensor([6, 3]))
    found.sum().backward()
    assert torch.equal(found, loss([x[0], x[1, :3]], list(y)))
    assert x.grad[1, :3].all() and not x.grad[1, 3:].any()
    with pytest.raises(wl.InputError, match=r"x\[1\] is NaN.* step 3.*x_lengths"):
        loss(x, y)


def test_half_precision_and_no_gradients(torch, draw):
    x, y = draw(2, 6, 2).detach().bfloat16().requires_grad_(), draw(2, 4, 2).detach().bfloat16()
    found = wl.SoftDTWLoss()(x, y)
    found.sum().backward()
    assert (found.dtype, x.grad.dtype) == (torch.float32, torch.bfloat16)
    with torch.inference_mode():
        assert torch.equal(wl.SoftDTWLoss()(x, y), found)


def test_refusals(torch, draw):
    x, loss = draw(2, 4, 3), wl.SoftDTWLoss()
    long = torch.zeros(1, 20_000, 1)
    for call, message in [
        (lambda: wl.SoftDTWLoss(0), "gamma above 0"),
        (lambda: wl.SoftDTWLoss(timing_weight=-1), "timing_weight"),
        (lambda: wl.SoftDTWLoss(window=wl.TimestampWindow()), "no timestamps"),
        (lambda: loss(x[0], x[0]), r"\(batch, time, dim\)"),
        (lambda: loss(x, []), "empty"),
        (lambda: loss(x, x[:1]), "must agree"),
        (lambda: loss(x, x[..., :2]), "must agree"),
        (lambda: loss(x, x, [4, 5]), "from 1 to 4"),
        (lambda: loss(x, x, None, [0, 4]), "y_lengths"),
        (lambda: loss(long, long), "Use a window"),
    ]:
        with pytest.raises(wl.InputError, match=message):
            call()
    assert wl.SoftDTWLoss(window=2)(long, long).item() == 0
