"""Neighbours in a collection, without a full scan."""

from warplens.search.cache import Cache
from warplens.search.index import Index
from warplens.search.matrix_job import MatrixJob

__all__ = ["Cache", "Index", "MatrixJob"]
