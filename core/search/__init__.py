"""Neighbours in a collection, without a full scan."""
