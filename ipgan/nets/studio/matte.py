"""Tidies the networks' mattes, which are logits [B, 1, H, W] that a pixel shows the person."""

from __future__ import annotations

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from .reader import doubled, halved

EDGE = 3.0
"""A silhouette is ±1 at this many pixels from the edge, or further."""
_PINHOLE = 0.004
"""A gap that is less than this share of the matte is a mistake."""


def connected(mattes: Tensor, faces: Tensor) -> Tensor:
    """Drop what does not touch the face, where `faces` is positive, and fill in pinholes."""
    masks = []
    for matte, face in zip(
        mattes[:, 0].detach().cpu().numpy(), faces[:, 0].detach().cpu().numpy(), strict=True
    ):
        pieces, count = ndimage.label(matte > 0)
        touching = np.bincount(pieces[face >= min(0.5, face.max())], minlength=count + 1) > 0
        kept = touching.take(pieces) & (matte > 0)
        gaps, _ = ndimage.label(~kept)
        masks.append(kept | (np.bincount(gaps.ravel()) < _PINHOLE * gaps.size).take(gaps))
    share = _softened(torch.from_numpy(np.array(masks))[:, None].to(mattes))
    # Only at the edge do the networks' own values stand.
    mattes = torch.where(share > 0.99, mattes.clamp_min(3), mattes)
    return torch.where(share > 0.01, mattes, mattes.clamp_max(-4))


def silhouette(mattes: Tensor) -> Tensor:
    """A field of twice the size that is a distance near the edge, along which an outline is cut."""
    # A pen sweeps past the small bumps of the matte.
    swept = doubled(_softened(halved(mattes.clamp(-3, 3))))
    return doubled(_softened(_softened(swept.mul_(3).tanh_())))


def _softened(images: Tensor) -> Tensor:
    """The mean of each 3 × 3 block."""
    padded = F.pad(images, (1, 1, 1, 1), "replicate")
    rows = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    return (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]).div_(9)
