"""From the view of one head to its labels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from ipgan.errors import IpganError
from ipgan.nets.studio.parts import PARTS

from . import probes, tracing
from .sharpening import sharpened
from .tracing import CELLS, FROM_SKULL, Y


@dataclass(frozen=True)
class Labels:
    """Chances, from 0 to 1. The maps span the view."""

    matte: Tensor
    """[S, S]"""
    parts: Tensor
    """[len(PARTS), S, S]: which part each place is, if it is the person."""
    attributes: Tensor


class Labeller:
    def __init__(self) -> None:
        try:
            from transformers import AutoModel, Sam2Config, Sam2Model
        except ImportError:
            raise IpganError("Tracing needs the mattes extra: ipgan[mattes].") from None
        config: Any = Sam2Config.from_pretrained(tracing.MODEL)
        config.vision_config.backbone_feature_sizes = [[tracing.SIZE // n] * 2 for n in (4, 8, 16)]
        config.prompt_encoder_config.image_size = tracing.SIZE
        self._sam = Sam2Model.from_pretrained(tracing.MODEL, config=config)
        self._dino = AutoModel.from_pretrained(probes.MODEL)
        self._probes = probes.Probes()

    @torch.no_grad()
    def __call__(self, view: Tensor, face: Tensor, known: Tensor) -> Labels:
        """Label a `view` [1, 3, H, W] in [0, 1], given masks of the face and the photo."""
        tokens, embeddings = self.features(view)
        photo = F.interpolate(view, CELLS, mode="area")[0]
        face, known = (F.interpolate(mask.float(), CELLS)[0, 0] > 0.5 for mask in (face, known))
        logits, attributes = self._probes(tokens)
        logits = F.interpolate(logits[None], CELLS, mode="bicubic")[0]
        rough = dict(zip(probes.CLASSES, logits.softmax(0), strict=True))
        matte = tracing.trace(self._sam, embeddings, rough, face, known)
        parts = (0.8 * _plausible(logits[1:], face)).softmax(0)
        return Labels(matte, sharpened(parts, photo, embeddings, matte * known), attributes)

    def features(self, view: Tensor) -> tuple[Tensor, list[Tensor]]:
        """DINOv2's tokens and SAM 2's embeddings, which take nearly all of the time."""
        coarse, fine = (
            F.interpolate(view, size, mode="bilinear", antialias=True) * 4.4 - 1.98
            for size in (probes.SIZE, tracing.SIZE)
        )
        return self._dino(coarse).last_hidden_state[0], self._sam.get_image_embeddings(fine)


def _plausible(logits: Tensor, face: Tensor) -> Tensor:
    """Lower each part's logit where it cannot be. The probe also makes ears and necks too large."""
    doubts = {
        "face": 5 * ((Y > 0.15) & (tracing.from_face(face) > 0.05)),
        "ears": 1.5,
        "neck": 1 + 4 * face + 8 * (Y < 0),
        "clothes": 6 * ((FROM_SKULL < 0.75) & (Y < -0.1)),
    }
    return torch.stack(
        [each - doubts.get(name, 0) for name, each in zip(PARTS, logits, strict=True)]
    )
