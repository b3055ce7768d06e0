"""The whole photo, with every head painted and exaggerated where it is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from PIL import Image
from torch import Tensor

from ..caricaturist import Caricaturist
from ..faces import Face
from ..geometry import fold_guard
from ..geometry.alignment import Alignment
from ..geometry.lattice import lattice, spread
from ..geometry.spline import pixel_grid
from ..images import PhotoSource, load_image, open_photo, to_image
from ..nets.devices import inference
from ..portrait import Portrait
from ..render import painting, shaping
from ..settings import Settings
from .crowd import Crowd, Head
from .head_warp import Places, ramp, square

_LARGEST_PAINTING = 1024
_BAND = 512
_SHEET = 1.25
_ROUNDED_SQUARE = 5
"""The order of a norm whose unit ball is a square, less its corners."""
_GROWTH = 0.12
"""A portrait shrinks the body under the head. Here the body stays, so the head grows instead."""
_NECK = 0.25
"""The paint fades into the photo over this distance below the chin, in crop units."""


@inference
def draw_scene(
    artist: Caricaturist,
    photo: PhotoSource,
    settings: Settings | None = None,
    faces: Sequence[Face] | None = None,
    own: Mapping[int, Settings] | None = None,
) -> Image.Image:
    """The photo at its own resolution, with each of `faces` (by default, all) as a caricature.

    `own` gives some faces, by their place in `faces`, settings of their own.
    `strength=0` leaves the heads unpainted. `size`, `backdrop` and `body` play no part.
    """
    photo, shared = open_photo(photo), settings or Settings()
    faces = faces or artist.find_faces(photo) or [artist.prepare(photo).face]
    canvas = load_image(photo)
    scale = canvas.width / photo.size[0]
    crowd = Crowd(
        scale * _complex([np.reshape(face.box, (2, 2)).mean(0) for face in faces]),
        scale * np.array([face.size / 2 for face in faces]),
    )

    heads = {}
    # Nearer heads are larger, and go on top. Only one portrait is held at a time.
    for index in sorted(range(len(faces)), key=lambda index: faces[index].size):
        portrait, settings = artist.prepare(photo, faces[index]), (own or {}).get(index, shared)
        alignment = portrait.alignment.scaled(scale)
        code = painting.style_code(portrait, settings)
        points, displacements, edits = shaping.controls(portrait, settings)
        head = portrait.model.head or slice(None)
        moves = fold_guard.eased(points, displacements + edits, settings.dragged)
        points, moves = points[head], moves[head]
        if settings.strength:
            chin = float(points[:, 1].max()) if portrait.model.head else 1.0
            cover = settings.strength * _cover(portrait, alignment, chin, crowd.around(index))
            _paint(canvas, portrait, alignment, code, cover, settings.ears)
        if moves.any():
            start, end = (_complex(alignment.to_photo(p)) for p in (points, points + moves))
            end += _GROWTH * min(settings.alpha, 1) * (end - end.mean())
            heads[index] = Head(start, end, abs(alignment.axis)).kept_within(canvas.size)
    for warp in crowd.head_warps(heads):
        warp.apply(canvas)
    return canvas


def _cover(portrait: Portrait, alignment: Alignment, chin: float, crowd: Crowd) -> Tensor:
    """Where paint may go, on a lattice: it fades down the neck, and short of other faces."""
    nodes = _in_crop(alignment, lattice())
    lead, distance = crowd.standing(_complex(alignment.to_photo(nodes)))
    return (
        ramp((portrait.model.view - nodes.norm(_ROUNDED_SQUARE, dim=-1)) / 0.1)
        * ramp(1 + (chin + 0.06 - nodes[..., 1]) / _NECK)
        * ramp(torch.from_numpy(np.maximum(lead, distance - 0.9)).float() / 0.3 + 0.8)
    )


def _paint(
    canvas: Image.Image,
    portrait: Portrait,
    alignment: Alignment,
    code: Tensor,
    cover: Tensor,
    ears: float,
) -> None:
    radius = _SHEET * abs(alignment.axis)
    size = int(np.clip(256 * np.ceil(radius / 128), portrait.model.frame.size, _LARGEST_PAINTING))
    places = _in_crop(alignment, pixel_grid(size, size, code.device))
    turn = alignment.axis / radius
    styled = painting.StyledLayers(portrait, code, size, lambda points: points * turn, None, ears)
    figure, opacity, _ = styled.paint(places)
    opacity = opacity * spread(cover[None], size, size).to(code.device)
    layer = to_image(torch.cat([figure, opacity * 2 - 1], 1)[0])

    left, top, right, bottom = square(alignment.centre, radius, canvas.size)
    corner, zoom = alignment.centre - radius * (1 + 1j), size / (2 * radius)
    for y in range(top, bottom, _BAND):
        end = min(y + _BAND, bottom)
        box = np.subtract([(left, y), (right, end)], (corner.real, corner.imag)) * zoom
        band = layer.resize(
            (right - left, end - y), Image.Resampling.BICUBIC, tuple(box.clip(0, size).ravel())
        )
        canvas.paste(band.convert("RGB"), (left, y), band)


def _in_crop(alignment: Alignment, grid: Tensor) -> Tensor:
    """The crop coordinates of a square sheet that lies level with the photo, over the crop."""
    turn = _SHEET * abs(alignment.axis) / alignment.axis
    return grid @ grid.new_tensor([[turn.real, turn.imag], [-turn.imag, turn.real]])


def _complex(points: ArrayLike) -> Places:
    return np.asarray(points, dtype=np.float64) @ np.array([1, 1j])
