"""Local metrics: how far apart two states are."""
