"""PyTorch, or an error that says how to get it."""

from typing import Any, TypeAlias

from warplens.extras import require

torch = require("torch", "torch", "A learned measure or loss")
nn, functional = torch.nn, torch.nn.functional
Tensor: TypeAlias = Any
