"""Finished caricatures of a batch: W(G(p, s)) in the IPGAN paper."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor

from ipgan import Face, Portrait, Settings
from ipgan.geometry.alignment import Alignment
from ipgan.images import open_photo, to_image, to_tensor
from ipgan.nets.base import Model
from ipgan.render import painting, shaping


def portrait_of(model: Model, photo: Tensor) -> Portrait:
    """One `photo` [3, S, S], which is already cut to the model's view."""
    middle = photo.shape[-1] / 2
    alignment = Alignment(complex(middle, middle), complex(middle / model.view))
    face = Face((0, 0, 2 * middle, 2 * middle), (), 1)
    content = model.encode(photo[None].to(model.device))
    return Portrait(open_photo(to_image(photo)), face, alignment, model, content)


def drawn(portrait: Portrait, styles: Sequence[str | int]) -> Tensor:
    """The pictures [len(styles), 3, S, S] at α = 1."""
    each = [Settings(style=style) for style in styles]
    return torch.cat(
        [to_tensor(painting.picture(portrait, s, shaping.shape(portrait, s))) for s in each]
    )
