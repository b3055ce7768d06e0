"""The whole photo, with every head painted and exaggerated where it is."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from PIL import Image
from torch import Tensor

from . import flow, painting, shaping
from .alignment import Alignment
from .bulge import Bulge, Places, ramp, square
from .caricaturist import Caricaturist
from .faces import Face
from .images import PhotoSource, load_image, open_photo, to_image
from .portrait import Portrait
from .settings import Settings
from .warp import pixel_grid

_NEIGHBOURS = 8
_LARGEST_PAINTING = 1280
_BAND = 512
_PINS = np.append(0, 0.75 * np.exp(2j * np.pi * np.arange(8) / 8))
"""The points, on a face of radius 1, that another head's warp leaves in place."""
_GROWTH = 0.12
"""A portrait shrinks the body under the head. Here the body stays, so the head grows instead."""
_NECK = 0.25
"""The paint fades into the photo over this distance below the chin, in crop units."""


@torch.inference_mode()
def draw_scene(
    artist: Caricaturist,
    photo: PhotoSource,
    settings: Settings | None = None,
    faces: Sequence[Face] | None = None,
) -> Image.Image:
    """The photo at its own resolution, with each of `faces` (by default, all) as a caricature.

    `strength=0` leaves the heads unpainted. `size` and `backdrop` play no part.
    """
    photo, settings = open_photo(photo), settings or Settings()
    faces = faces or artist.find_faces(photo) or [artist.prepare(photo).face]
    canvas = load_image(photo)
    scale = canvas.width / photo.size[0]
    centres = scale * _complex([np.reshape(face.box, (2, 2)).mean(0) for face in faces])
    radii = scale * np.array([face.size / 2 for face in faces])

    bulges = []
    # Nearer heads are larger, and go on top. Only one portrait is held at a time.
    for index in np.argsort(radii, kind="stable"):
        portrait = artist.prepare(photo, faces[index])
        alignment = portrait.alignment.scaled(scale)
        gaps = np.abs(centres - centres[index]) - radii
        near = [index, *(i for i in np.argsort(gaps)[: _NEIGHBOURS + 1] if i != index)]
        crowd = _Crowd(centres[near], radii[near])
        code = painting.style_code(portrait, settings)
        points, displacements, edits = shaping.controls(portrait, settings)
        head = portrait.model.head or slice(None)
        moves = flow.eased(points, displacements + edits)[head]
        if settings.strength:
            chin = float(points[head, 1].max()) if portrait.model.head else 1.0
            _paint(canvas, portrait, alignment, code, settings.strength, crowd, chin)
        if moves.any():
            start = _complex(alignment.to_photo(points[head]))
            end = _complex(alignment.to_photo(points[head] + moves))
            end += _GROWTH * min(settings.alpha, 1) * (end - end.mean())
            end += _nudge(start, end, canvas.size)
            bulges.append(crowd.bulge(start, end, abs(alignment.axis)))
    for bulge in bulges:
        bulge.apply(canvas)
    return canvas


class _Crowd:
    """A face, which comes first, and its neighbours, as discs."""

    def __init__(self, centres: Places, radii: np.ndarray) -> None:
        self._centres, self._radii = centres, radii

    def freedom(self, places: Places, margin: float) -> np.ndarray:
        """Positive where a place is `margin` radii from the other faces, or nearer to this one."""
        distances = np.abs(places[..., None] - self._centres) / self._radii
        others = distances[..., 1:].min(-1, initial=100)
        return others - np.minimum(distances[..., 0], margin)

    def bulge(self, start: Places, end: Places, unit: float) -> Bulge:
        """A head grows freely into open space, and stops short of the faces beside it."""
        shares = np.linspace(0, 1, 11)
        path = start[:, None] + (end - start)[:, None] * shares
        clear = np.minimum.accumulate(self.freedom(path, 1.05) > 0, 1).sum(1)
        kept = (clear > 0) | (clear == clear.max())
        landed = path[np.arange(len(path)), np.maximum(clear - 1, 0)]
        pins = (self._centres[1:, None] + self._radii[1:, None] * _PINS).ravel()
        return Bulge.through(start[kept], landed[kept], pins[self.freedom(pins, 2) < -0.3], unit)


def _paint(
    canvas: Image.Image,
    portrait: Portrait,
    alignment: Alignment,
    code: Tensor,
    strength: float,
    crowd: _Crowd,
    chin: float,
) -> None:
    """Lay the painted head on `canvas`, fading out down the neck and short of other faces."""
    radius = 1.1 * abs(alignment.axis)
    size = int(np.clip(256 * np.ceil(radius / 128), portrait.model.frame.size, _LARGEST_PAINTING))

    def in_photo(grid: Tensor) -> Places:
        return alignment.centre + radius * _complex(grid)

    def in_crop(grid: Tensor) -> Tensor:
        turn = radius / alignment.axis
        return grid @ grid.new_tensor([[turn.real, turn.imag], [-turn.imag, turn.real]])

    nodes = in_crop(flow.lattice())
    cover = (
        ramp(shaping.inside(portrait, nodes) / 0.1)
        * ramp(1 + (chin + 0.06 - nodes[..., 1]) / _NECK)
        * ramp(torch.from_numpy(crowd.freedom(in_photo(flow.lattice()), 0.9)).float() / 0.3 + 0.8)
    )
    places = in_crop(pixel_grid(size, size, code.device))
    figure, opacity, _ = painting.painted(portrait, code, places, places.new_ones(1, 1, size, size))
    opacity = opacity * flow.spread(strength * cover[None].to(code.device), size, size)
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


def _nudge(start: Places, end: Places, size: tuple[int, int]) -> complex:
    """The shift that keeps a grown head as far within the photo as it was, or nearly."""
    before, after = (np.column_stack([places.real, places.imag]) for places in (start, end))
    margin = 0.06 * np.ptp(before, axis=0).max()
    low, high = np.minimum(before.min(0), margin), np.maximum(before.max(0), size - margin)
    x, y = np.maximum(low - after.min(0), 0) - np.maximum(after.max(0) - high, 0)
    return complex(x, y)


def _complex(points: ArrayLike) -> Places:
    return np.asarray(points, dtype=np.float64) @ np.array([1, 1j])
