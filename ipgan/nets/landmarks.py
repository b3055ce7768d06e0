"""dlib's 68 landmarks, for WarpGAN's landmark variant and for evaluation. dlib is optional."""

from __future__ import annotations

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from ..errors import IpganError

CROP_BOX = (62, 88, 194, 220)
"""About where dlib's detector puts its box in the papers' 256 px crop."""


def dlib_file(name: str) -> str:
    """A model's path in `face_recognition_models`, which current setuptools cannot import."""
    spec = find_spec("face_recognition_models")
    if spec is None or spec.origin is None or find_spec("dlib") is None:
        raise IpganError("This needs dlib: pip install dlib-bin face-recognition-models.")
    return str(Path(spec.origin).parent / "models" / name)


@cache
def _predictor() -> Any:
    path = dlib_file("shape_predictor_68_face_landmarks.dat")
    import dlib

    return dlib.shape_predictor(path)


def landmarks(pixels: NDArray[np.uint8], box: tuple[int, ...]) -> NDArray[np.float64]:
    """The points [68, 2] of the face in `box`, in pixels from the corner of an RGB image."""
    predictor = _predictor()
    import dlib

    shape = predictor(np.ascontiguousarray(pixels), dlib.rectangle(*box))
    return np.array([(point.x, point.y) for point in shape.parts()]) + 0.5


def crop_landmarks(crops: Tensor) -> Tensor:
    """The points [B, 68, 2] of crops in the papers' frame, in crop coordinates."""
    resized = F.interpolate(crops.detach().float().cpu(), 256, mode="bilinear")
    pixels = ((resized.clamp(-1, 1) + 1) * 127.5).round().byte().permute(0, 2, 3, 1).numpy()
    points = torch.from_numpy(np.stack([landmarks(image, CROP_BOX) for image in pixels]))
    # The lips of a closed mouth share pixels, and a spline cannot pull one place two ways.
    points[:, 61:64, 1] = torch.minimum(points[:, 61:64, 1], points[:, [67, 66, 65], 1] - 1)
    return (points / 128 - 1).float().to(crops.device)
