"""Reading and writing files: one small reader per format, and one `load` in front of them.

A reader turns its format into named arrays, episodes or a table. `from_arrays`, `from_episodes`
and `from_table` find the trajectories in those, the same way for every format.
"""

from warplens.io.formats import SUFFIXES
from warplens.io.loading import ReadError, load, load_options
from warplens.io.saving import SAVE_SUFFIXES, save
from warplens.io.shards import open_shards

__all__ = ["SAVE_SUFFIXES", "SUFFIXES", "ReadError", "load", "load_options", "open_shards", "save"]
