"""Write reference.md from the declarations: `python docs/make_reference.py`."""

import inspect
from pathlib import Path
from typing import Any

import param

from warplens.declared import Declared
from warplens.measures import MEASURES, WINDOWS
from warplens.measures.settings import CHOICES, settings_of
from warplens.metrics import METRICS

_INTRODUCTION = """# Reference

Every measure, window and named local metric, from its declaration. A parameter has the same name in
Python, in the app's URL and, with dashes for underscores, as a flag.
"""


def reference() -> str:
    parts = [_INTRODUCTION]
    for heading, kinds in {
        "Measures": MEASURES,
        "Windows": WINDOWS,
        "Local metrics": METRICS,
    }.items():
        parts += [f"## {heading}\n", *map(_entry, kinds.values())]
    return "\n".join(parts)


def _entry(kind: type[Declared]) -> str:
    text = f"### `{kind.key}`: `{kind.__name__}`\n\n{inspect.getdoc(kind)}\n"
    rows = [
        f"| `{name}` | `{getattr(each.default, 'key', each.default)}` | {_meaning(name, each)} |\n"
        for name, each in settings_of(kind).items()
    ]
    return text + (
        "\n| Parameter | Default | Meaning |\n|---|---|---|\n" + "".join(rows) if rows else ""
    )


def _meaning(name: str, parameter: Any) -> str:
    choices = parameter.objects if type(parameter) is param.Selector and name not in CHOICES else []
    listed = f" One of: {', '.join(f'`{each}`' for each in choices)}." if len(choices) > 1 else ""
    return f"{parameter.doc}{listed}".replace("|", r"\|")


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")
