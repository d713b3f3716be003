"""Measures, windows and the result record."""
