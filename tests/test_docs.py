import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NEED_OWN_FILES = {"app.md", "data.md", "formats.md"}
RUNNABLE = [
    page
    for page in PAGES
    if "```python" in page.read_text("utf-8") and page.name not in NEED_OWN_FILES
]


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_examples_run(page, monkeypatch, tmp_path, request):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)
    assert examples
    if "import torch" in "".join(examples):
        request.getfixturevalue("torch")
    exec("".join(examples), {})


def test_the_reference_matches_the_declarations():
    reference = runpy.run_path(str(ROOT / "docs/make_reference.py"))["reference"]
    assert (ROOT / "docs/reference.md").read_text("utf-8") == reference()


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
