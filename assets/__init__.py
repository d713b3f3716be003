"""The app's styles, scripts and logo. They travel inside the page; no route serves this folder."""

from base64 import b64encode
from functools import cache
from importlib.resources import files

_MEDIA_TYPES = {"js": "text/javascript", "svg": "image/svg+xml"}


@cache
def text(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


@cache
def data_url(name: str) -> str:
    media_type = _MEDIA_TYPES[name.rpartition(".")[2]]
    return f"data:{media_type};base64,{b64encode(text(name).encode()).decode()}"


@cache
def import_map() -> dict[str, str]:
    """Every script, under the name that the others import it by."""
    names = sorted(file.name for file in files(__name__).iterdir())
    return {f"warplens/{name}": data_url(name) for name in names if name.endswith(".js")}
