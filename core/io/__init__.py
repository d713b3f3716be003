"""One small reader per format, and one `load`."""
