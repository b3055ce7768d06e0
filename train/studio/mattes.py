"""Redraws rough mattes with SAM 2, which keeps ears and hats and leaves out scraps of the room."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from PIL import Image
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from ipgan.errors import IpganError
from ipgan.geometry.alignment import Alignment
from ipgan.images import to_image, to_tensor

MODEL = "facebook/sam2.1-hiera-tiny"
_SIZE = 512
"""Half the size that SAM 2 was trained at, which is enough for one person, and far faster."""
_LEAST_AGREEMENT = 0.6
_MOST_ADDED = 0.1
"""A trace that adds more than this share to the person has usually taken in a wall or the sky."""


class Tracer:
    def __init__(self) -> None:
        try:
            from transformers import Sam2Config, Sam2Model
        except ImportError:
            raise IpganError("Tracing mattes needs the mattes extra: ipgan[mattes].") from None
        config: Any = Sam2Config.from_pretrained(MODEL)
        config.vision_config.backbone_feature_sizes = [[_SIZE // n] * 2 for n in (4, 8, 16)]
        config.prompt_encoder_config.image_size = _SIZE
        self._model = Sam2Model.from_pretrained(MODEL, config=config, dtype=torch.bfloat16)

    @torch.inference_mode()
    def __call__(self, image: Image.Image, rough: Image.Image, crop: Alignment) -> Image.Image:
        """The matte `rough` of `image`, redrawn around `crop`. Both are RGB, and of one size."""
        corners = crop.corners
        low, high = np.clip([corners.min(0), corners.max(0)], 0, image.size).astype(int).tolist()
        box = (*low, *high)
        pixels = to_tensor(image.resize((_SIZE, _SIZE), box=box))
        label = to_tensor(rough.resize((_SIZE // 4, _SIZE // 4), box=box))[0, 0]
        if label.max() <= 0:
            return rough
        face = (crop.to_photo((0, 0)) - low) / np.subtract(high, low) * _SIZE
        logits = self._trace(pixels, label > 0, face.tolist())
        added = ((logits > 0) & (label <= 0)).sum() / (label > 0).sum()
        if added > _MOST_ADDED or _agreement(logits > 0, label > 0) < _LEAST_AGREEMENT:
            return rough
        # The rough matte settles what SAM 2 is unsure of.
        size = high[1] - low[1], high[0] - low[0]
        logits = F.interpolate((logits + 0.7 * label)[None, None], size, mode="bicubic")[0]
        traced = rough.copy()
        traced.paste(to_image(logits.tanh().expand(3, -1, -1)), tuple(low))
        return traced

    def _trace(self, pixels: Tensor, person: Tensor, face: list[float]) -> Tensor:
        """Ask by the person's box, then again with the best answer and a few points on them."""
        rows, columns = (4 * at.float() for at in person.nonzero().T)
        box = torch.stack([columns.min() - 6, rows.min() - 6, columns.max() + 10, rows.max() + 10])
        prompt = {
            "image_embeddings": self._model.get_image_embeddings((pixels * 2.2 + 0.22).bfloat16()),
            "input_boxes": box.clamp(0, _SIZE - 1)[None, None],
        }
        first = self._model(**prompt).pred_masks[0, 0]
        return self._model(
            **prompt,
            input_masks=first[_agreement(first > 0, person).argmax(), None, None],
            input_points=torch.tensor([[[face, *(4 * _deepest(person.numpy(), 2)).tolist()]]]),
            multimask_output=False,
        ).pred_masks[0, 0, 0]


def _agreement(a: Tensor, b: Tensor) -> Tensor:
    """Intersection over union."""
    return (a & b).sum((-2, -1)) / (a | b).sum((-2, -1))


def _deepest(mask: np.ndarray, count: int) -> np.ndarray:
    """`count` points (x, y), far inside `mask` and from each other."""
    depth = ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]
    rows, columns = np.indices(mask.shape)
    points = []
    for _ in range(count):
        y, x = divmod(int(depth.argmax()), mask.shape[1])
        points.append((x + 0.5, y + 0.5))
        depth = np.minimum(depth, np.hypot(columns - x, rows - y) / 3)
    return np.array(points)
