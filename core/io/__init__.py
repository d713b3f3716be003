"""Reading files: one small reader per format, and one `load` in front of them.

A reader turns its format into named arrays or a table. `from_arrays` and `from_table` find the
trajectories in those, the same way for every format.
"""

from warplens.io.loading import SUFFIXES, load

__all__ = ["SUFFIXES", "load"]
