"""Tidies the networks' mattes, which are logits [B, 1, H, W] that a pixel shows the person."""

from __future__ import annotations

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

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


def _softened(images: Tensor) -> Tensor:
    """The mean of each 3 × 3 block."""
    padded = F.pad(images, (1, 1, 1, 1), "replicate")
    rows = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    return (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]).div_(9)
