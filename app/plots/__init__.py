"""Figures that draw result records and compute nothing."""
