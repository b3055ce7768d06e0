"""The dense 3D mesh of a face that has been found, and the crop that is centred on its head."""

from __future__ import annotations

from functools import cache

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from scipy.spatial import KDTree
from torch import Tensor

from .. import bundled
from ..geometry.alignment import Alignment, Frame
from ..geometry.rigid import rigid_fit
from ..images import Photo
from .face import Face
from .mesh_net import SIZE, MeshNet
from .topology import LANDMARKS

_MARGIN = 1.5
"""The network is shown this much more than the face's own square."""
_FIRST_CENTRE, _FIRST_SIZE = 0.178j, 0.914
"""Where that square usually is in the papers' crop."""
_USUAL_LOG_LEVEL = -0.75
_HEAD_CENTRE = (0.0, 0.0, 0.2)
"""On the average mesh: a little under the eyes, and halfway back to the ears."""


@cache
def mesh_net() -> MeshNet:
    with torch.device("meta"), torch.inference_mode(False):
        net = MeshNet()
    weights = {name: value.float() for name, value in load_file(bundled.FACE_MESH).items()}
    net.load_state_dict(weights, assign=True)
    return net.eval().requires_grad_(False).to(memory_format=torch.channels_last)  # type: ignore[call-overload]


@cache
def mirror() -> np.ndarray:
    """For each vertex, its twin on the other side of the face."""
    average = mesh_net().average.numpy()
    return KDTree(average).query(average * (-1, 1, 1))[1]


def window(landmarks: np.ndarray) -> Alignment:
    """Where the network should look, given the 68 `landmarks` [68, 2] or a guess at them."""
    points = landmarks[:, 0] + 1j * landmarks[:, 1]
    down = points[8] - points[27]
    forehead = points[27] - 0.42 * down
    level = -1j * down / abs(down)
    points = np.append(points, forehead) / level
    low, high = (complex(edge(points.real), edge(points.imag)) for edge in (np.min, np.max))
    side = max((high - low).real, (high - low).imag)
    return Alignment((low + high) / 2 * level, complex(level * side * _MARGIN / 2))


def find_mesh(image: Image.Image, where: Alignment, refine: bool = True) -> tuple[Tensor, float]:
    """The mesh [478, 3] in the pixels of `image`, and a logit that the `window` held a face.

    Unless `refine`, it is quicker, has no irises, and is less exact on the lips and eyes.
    """
    (mesh,), presence = mesh_net()(_well_lit(where.cut(image, SIZE)), refine)
    flat = torch.from_numpy(where.to_photo(mesh[:, :2])).float()
    return torch.cat([flat, mesh[:, 2:] * abs(where.axis)], 1), float(presence)


def rough_landmarks(photo: Photo, face: Face) -> Tensor | None:
    """A quick look at the 68 landmarks [68, 3] of `face`, unless the network sees no face."""
    crop = Alignment.fit(face.five, Frame.of_papers())
    where = Alignment(crop.centre + _FIRST_CENTRE * crop.axis, _FIRST_SIZE * crop.axis)
    image = photo.scaled(SIZE / where.span)
    scale = image.width / photo.size[0]
    mesh, presence = find_mesh(image, where.scaled(scale), refine=False)
    return mesh[LANDMARKS] / scale if presence > 0 else None


def _well_lit(crop: Tensor) -> Tensor:
    """`crop` with the face at full contrast and of middling brightness, as it is read best."""
    inner = slice(SIZE // 4, -SIZE // 4, 3)
    middle = crop[..., inner, inner]
    low, high = middle.amin(), middle.amax((0, 2, 3), keepdim=True)
    high = (high + high.amax()) / 2
    crop = ((crop - low) / (high - low).clamp_min(0.2) * 0.9 + 0.02).clamp_(0, 1)
    gamma = (_USUAL_LOG_LEVEL / crop[..., inner, inner].median().log()).clamp(0.5, 1)
    return crop.pow_(gamma).mul_(2).sub_(1)


def head_alignment(landmarks: Tensor) -> Alignment:
    """The upright crop around the head of `landmarks` [68, 3], the same size however it turns."""
    (matrix,), (shift,) = rigid_fit(landmarks[None], mesh_net().average[LANDMARKS])
    x, y, _ = (torch.tensor(_HEAD_CENTRE) @ matrix + shift[0]).tolist()
    right, down = (complex(*row[:2].tolist()) for row in matrix[:2])
    level = right - 1j * down
    return Alignment(complex(x, y), level / abs(level) * float(matrix[0].norm()))
