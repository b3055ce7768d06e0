"""Adaptive average pooling for every device. MPS has torch's only where the sizes divide."""

from __future__ import annotations

import torch
from torch import Tensor


def average_pool(images: Tensor, side: int) -> Tensor:
    """What `adaptive_avg_pool2d(images, side)` gives, as two matrix products."""
    rows, columns = (_windows(length, side).to(images) for length in images.shape[-2:])
    with torch.autocast(images.device.type, enabled=False):
        return rows @ images @ columns.T


def _windows(length: int, count: int) -> Tensor:
    """[count, length]: each row averages every pixel that its share of the line touches."""
    pixels, windows = torch.arange(length), torch.arange(count)[:, None]
    touched = ((pixels + 1) * count > windows * length) & (pixels * count < (windows + 1) * length)
    return touched / touched.sum(1, keepdim=True)
