import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
RUNNABLE = ["README.md", "docs/api.md", "docs/measures.md", "docs/metrics.md"]


@pytest.mark.parametrize("page", RUNNABLE)
def test_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)
    assert examples
    exec("".join(examples), {})


def test_the_reference_matches_the_declarations():
    reference = runpy.run_path(str(ROOT / "docs/make_reference.py"))["reference"]
    assert (ROOT / "docs/reference.md").read_text("utf-8") == reference()


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
