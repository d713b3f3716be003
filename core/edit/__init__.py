"""Acting on an alignment."""
