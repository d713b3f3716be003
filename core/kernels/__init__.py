"""Numba kernels: arrays in, arrays out."""

import atexit
import os
import shutil
import tempfile

import numba


def _find_somewhere_to_cache() -> None:
    """Numba fails at import, here and in Datashader, if neither the package nor the user's home
    can be written to. A folder that outlived the process could be filled by another user."""
    try:
        numba.njit(cache=True)(_find_somewhere_to_cache)
    except RuntimeError:
        os.environ["NUMBA_CACHE_DIR"] = folder = tempfile.mkdtemp(prefix="warplens-")
        numba.core.config.reload_config()
        atexit.register(shutil.rmtree, folder, ignore_errors=True)


_find_somewhere_to_cache()
