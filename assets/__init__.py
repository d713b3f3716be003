"""Styles, scripts and pictures."""
