"""PyTorch, or an error that says how to get it."""

from warplens.errors import InputError

try:
    import torch
    from torch import Tensor, nn
    from torch.nn import functional
except ImportError:
    raise InputError(
        "Learned measures and losses need PyTorch. Run: pip install 'warplens[torch]'."
    ) from None

__all__ = ["Tensor", "functional", "nn", "torch"]
