"""Traces one person with SAM 2, prompted by where their parts seem to be."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ipgan.geometry.spline import pixel_grid
from ipgan.nets.studio.parts import VIEW

MODEL, SIZE, CELLS = "facebook/sam2.1-hiera-tiny", 448, 112
X, Y = (VIEW * pixel_grid(CELLS, CELLS))[0].unbind(2)
FROM_SKULL = torch.hypot(X, Y + 0.15)
"""Each cell's distance from the middle of the head, in crop units."""


class Prompts:
    """Points on and off the person."""

    def __init__(self, on_face: Tensor, known: Tensor) -> None:
        self._points = ((on_face / VIEW + 1) * SIZE / 2).tolist()
        self._labels, self._known = [1] * len(on_face), known

    def add(self, region: Tensor, on: bool, least_depth: int) -> None:
        """Add a point well inside `region` and near the head, unless the region is a sliver."""
        padded = np.pad((region & self._known).numpy(), 1)
        depth = torch.from_numpy(ndimage.distance_transform_edt(padded)[1:-1, 1:-1])
        score = depth.clamp_max(5) * torch.exp(-((FROM_SKULL / 0.75) ** 2))
        row, column = divmod(int(score.argmax()), CELLS)
        if depth[row, column] >= least_depth:
            self._points.append([(at + 0.5) * SIZE / CELLS for at in (column, row)])
            self._labels.append(int(on))

    def inputs(self) -> dict[str, Tensor]:
        return {
            "input_points": torch.tensor([[self._points]]),
            "input_labels": torch.tensor([[self._labels]]),
        }


def from_face(face: Tensor) -> Tensor:
    """Each cell's distance from the mask `face`, in crop units."""
    cells = ndimage.distance_transform_edt(~face.numpy())
    return torch.from_numpy(cells).float() * (2 * VIEW / CELLS)


def trace(
    sam: Any, embeddings: list[Tensor], parts: dict[str, Tensor], face: Tensor, known: Tensor
) -> Tensor:
    """The matte [CELLS, CELLS] of the owner of the mask `face`, given each part's rough chance."""
    away, top = from_face(face), parts["hair"] + parts["hat"]
    strangers = parts["face"] + parts["beard"] + parts["glasses"] > 0.6
    strangers &= (away > 0.3) & (FROM_SKULL > 0.72)
    middle = float(X[face].mean())
    prompts = Prompts(torch.tensor([[middle, 0.1], [middle, -0.27]]), known)
    prompts.add((top > 0.7) & (Y < -0.3) & (X.abs() < 0.4) & (FROM_SKULL < 0.7), True, 2)
    prompts.add((parts["neck"] + parts["clothes"] > 0.7) & (Y > 0.55) & (X.abs() < 0.35), True, 2)
    prompts.add(strangers, False, 2)
    wanted = (1 - parts["background"]) * ~strangers
    weight = known * (torch.exp(-((away / 0.35) ** 2)) + 0.02)

    def overlap(logits: Tensor) -> Tensor:
        both = (logits > 0) * wanted
        return (both * weight).sum((-1, -2)) / (((logits > 0) + wanted - both) * weight).sum(
            (-1, -2)
        )

    tries = sam(image_embeddings=embeddings, **prompts.inputs()).pred_masks[0, 0]
    best = tries[overlap(tries).argmax()]
    prompts.add((top + parts["ears"] > 0.8) & (best < 0) & (FROM_SKULL < 0.62), True, 3)
    prompts.add((parts["background"] > 0.9) & (best > 0) & (away > 0.05), False, 3)
    again = sam(
        image_embeddings=embeddings,
        input_masks=best[None, None],
        multimask_output=False,
        **prompts.inputs(),
    ).pred_masks[0, 0, 0]
    return _whole(again if overlap(again) > overlap(best) - 0.03 else best, face)


def _whole(logits: Tensor, face: Tensor) -> Tensor:
    """The matte of the piece that holds the face, without holes."""
    core = ndimage.binary_erosion(face.numpy(), iterations=4)
    kept = ndimage.binary_fill_holes(
        ndimage.binary_propagation(core, mask=(logits.numpy() > 0) | core)
    )
    logits = torch.where(
        torch.from_numpy(ndimage.binary_erosion(kept)), logits.clamp_min(4), logits
    )
    return torch.where(torch.from_numpy(ndimage.binary_dilation(kept)), logits, -8).sigmoid()
