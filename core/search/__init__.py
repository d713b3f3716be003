"""Neighbours in a collection, without a full scan."""

from warplens.search.cache import Cache
from warplens.search.index import Index

__all__ = ["Cache", "Index"]
