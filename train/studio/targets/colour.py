"""sRGB in [0, 1] to CIELAB (D65) and back, for images [B, 3, H, W]."""

from __future__ import annotations

import torch
from torch import Tensor

_XYZ = torch.tensor(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
_XYZ = _XYZ / _XYZ.sum(1, keepdim=True)
_OPPONENT = torch.tensor([[0.0, 116, 0], [500, -500, 0], [0, 200, -200]])
_KNEE = 6 / 29


def _mixed(matrix: Tensor, images: Tensor) -> Tensor:
    return (matrix @ images.flatten(2)).view(images.shape)


def to_lab(rgb: Tensor) -> Tensor:
    linear = torch.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = _mixed(_XYZ, linear.contiguous())
    root = torch.where(xyz > _KNEE**3, xyz.abs() ** (1 / 3) - 4 / 29, xyz / (3 * _KNEE**2))
    return _mixed(_OPPONENT, root)


def to_rgb(lab: Tensor) -> Tensor:
    root = _mixed(_OPPONENT.inverse(), lab.contiguous())
    xyz = torch.where(root + 4 / 29 > _KNEE, (root + 4 / 29) ** 3, 3 * _KNEE**2 * root)
    linear = _mixed(_XYZ.inverse(), xyz).clamp(0, 1)
    return torch.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
