"""Learned measures and losses. They need PyTorch."""
