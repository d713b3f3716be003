"""Serving the app on loopback, and using it in Chromium as a visitor would."""

import os
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]
PATIENCE = 120  # Seconds: a cold server compiles its kernels first.


def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("WARPLENS_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
