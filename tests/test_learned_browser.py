from pathlib import Path

import naive_learned
import numpy as np
import pytest
from browser import Server
from playwright.sync_api import expect

import warplens as wl

pytestmark = pytest.mark.browser

MODEL = Path(__file__).with_name("version_1_t2vec.safetensors")


def test_a_model_that_the_operator_named_is_a_measure(torch, visitor, tmp_path, rng):
    np.save(tmp_path / "routes.npy", routes := naive_learned.routes(rng, 12, (20, 21)))
    with Server.warplens(tmp_path, "routes.npy", f"--model={MODEL}") as served:
        visitor.go(served.url, a=0, b=1, measure="t2vec")
        visitor.page.locator(".verdict", has_text="pairs no states").wait_for()
        expect(visitor.field("measure").locator("option:checked")).to_contain_text(MODEL.stem)
        assert visitor.figure("distance") == wl.open_model(MODEL).distance(routes[0], routes[1])
        expect(visitor.field("local_metric")).to_have_count(0)
        assert "Traceback" not in served.log
