"""Paints a portrait in a style, warps the paint, and lays it on a backdrop."""

from __future__ import annotations

from functools import partial

import torch
from PIL import Image, ImageColor, ImageOps
from torch import Tensor
from torch.nn import functional as F

from ..errors import IpganError
from ..geometry.alignment import Alignment
from ..geometry.lattice import spread
from ..geometry.spline import sample
from ..images import Photo, PhotoSource, reference_image, to_image, to_tensor
from ..nets.base import Finish
from ..nets.figures import Outfit
from ..portrait import Portrait, cut
from ..settings import Settings, check_style
from ..vector.curves import Carry, Curve
from . import shaping
from .shaping import Shape

_SURROUNDINGS = 1.75
"""The plain photo is cut this much wider than the crop, as a shrunken body uncovers more of it."""
_FIGURE_SURROUNDINGS = 4.5
"""The same for the picture of a whole figure."""
_LARGEST_CUT, _LARGEST_KEPT = 3072, 1100
_BAND_PIXELS = 512 * 512
"""Large pictures are finished a band of rows at a time, which bounds the memory."""


def style_code(portrait: Portrait, settings: Settings) -> Tensor:
    """The code [1, D] of the style in `settings`."""
    model, style = portrait.model, settings.style
    if style is None:
        style = model.styles[0] if model.styles else 0
    check_style(style, model.styles)
    if isinstance(style, str | int):
        return model.style_code(style)
    # Files and arrays can change between calls; bytes and opened photos cannot.
    if isinstance(style, Photo | bytes):
        return portrait.cached(_reference_code, style)
    return _reference_code(portrait, style)


def picture(
    portrait: Portrait, settings: Settings, shape: Shape, side: int | None = None
) -> Image.Image:
    """The finished picture, warped to `shape`. A print gives its `side`, in place of `size`."""
    side = side or settings.size
    size = max(side, portrait.model.frame.size)
    strength, backdrop = settings.strength, settings.backdrop
    code = style_code(portrait, settings)
    bare = strength == 0 and backdrop in ("style", "original")
    # A drawn body would not cover the photo's own. A bust can fade into it with the backdrop.
    fades = backdrop == "style" and shape.stance is None
    drawn = fades or (strength == 1 and backdrop != "original")
    handles = shaping.handles(shape) if drawn else None
    if shape.stance is not None and handles is None and strength > 0:
        raise IpganError(
            "A drawn body would not cover the photo's own; use strength 1 and a backdrop other "
            "than original, or the body bust."
        )
    outfit = shaping.outfit(settings, shape)
    reach = _SURROUNDINGS if shape.stance is None else _FIGURE_SURROUNDINGS
    carry, grid = partial(shaping.into_picture, shape), shape.grid
    styled = (
        None if bare else StyledLayers(portrait, code, size, carry, handles, settings.ears, outfit)
    )
    # Prints are too large to be worth remembering.
    small = size == portrait.model.frame.size
    dense = portrait.cached(_places, grid, size) if small else _places(portrait, grid, size)
    source = _plain(portrait, size, reach) if strength < 1 or backdrop == "original" else None

    def band(rows: slice) -> Tensor:
        places = dense[:, :, rows].permute(0, 2, 3, 1)
        if source is not None:
            photo = F.grid_sample(source, places / reach, "bilinear", "reflection", False)
        if styled is None:
            return photo
        figure, opacity, ground = styled.paint(places, rows.start)
        if source is not None:
            figure = photo.lerp(figure, strength)
            if ground is not None:
                ground = photo if backdrop == "original" else photo.lerp(ground, strength)
        if backdrop == "transparent":
            # Clear pixels carry no colour, so that none of the room hides under them.
            return torch.cat([figure * (opacity > 1 / 510), opacity * 2 - 1], 1)
        if backdrop.startswith("#"):
            ground = figure.new_tensor(ImageColor.getrgb(backdrop)).view(1, 3, 1, 1) / 127.5 - 1
        return figure if ground is None else torch.lerp(ground, figure, opacity)

    image = Image.new("RGBA" if backdrop == "transparent" else "RGB", (size, size))
    for top in range(0, size, step := _BAND_PIXELS // size):
        image.paste(to_image(band(slice(top, top + step))[0]), (0, top))
    return image if size == side else image.resize((side, side), Image.Resampling.HAMMING)


def style_backdrop(portrait: Portrait, settings: Settings, size: int) -> Image.Image | None:
    """The style's backdrop with no figure on it, or None if the model has none."""
    code, image = style_code(portrait, settings), Image.new("RGB", (size, size))
    for top in range(0, size, step := _BAND_PIXELS // size):
        rows = range(top, min(top + step, size))
        if (ground := portrait.model.medium(portrait.content, code, size, rows)[1]) is None:
            return None
        image.paste(to_image(ground[0]), (0, top))
    return image


class StyledLayers:
    """A portrait's layers and marks in one style, ready for a picture of `size` pixels."""

    def __init__(
        self,
        portrait: Portrait,
        code: Tensor,
        size: int,
        carry: Carry,
        handles: Curve | None,
        ears: float,
        outfit: Outfit | None = None,
    ) -> None:
        """The last four are those of `Model.marks`."""
        self._portrait, self._code, self._size = portrait, code, size
        layers = portrait.cached(_layers, code)
        self._marks = portrait.model.marks(
            portrait.content, code, layers, carry, handles, ears, outfit or Outfit()
        )
        if size > 1.5 * layers.shape[-1]:
            # Bilinear sampling alone would show the pixel grid along every line.
            layers = F.interpolate(layers, scale_factor=2, mode="bicubic")
        self._layers = layers

    def paint(self, places: Tensor, top: int = 0) -> tuple[Tensor, Tensor, Tensor | None]:
        """The figure's colour and opacity, and the style's backdrop, on the rows from `top`.

        They show the crop coordinates `places` [1, H, W, 2].
        """
        rows = range(top, top + places.shape[1])
        finish, ground = self._portrait.cached(_medium, self._code, self._size, rows)
        # grid_sample shares its work between cores by batch only, so each row is an item. That also
        # leaves the rows outermost in memory, and each core then finishes the rows that it sampled.
        places = places.transpose(0, 1) / self._portrait.model.view
        warped = sample(self._layers.expand(len(rows), -1, -1, -1), places)
        return *finish(warped.transpose(0, 2), self._marks), ground


def _reference_code(portrait: Portrait, picture: PhotoSource) -> Tensor:
    model = portrait.model
    square = ImageOps.fit(reference_image(picture), (model.frame.size,) * 2)
    return model.encode_style(to_tensor(square).to(model.device))


def _layers(portrait: Portrait, code: Tensor) -> Tensor:
    return portrait.model.decode(portrait.content, code)


def _medium(
    portrait: Portrait, code: Tensor, size: int, rows: range
) -> tuple[Finish, Tensor | None]:
    return portrait.model.medium(portrait.content, code, size, rows)


def _places(portrait: Portrait, grid: Tensor, size: int) -> Tensor:
    """Each pixel's crop coordinates."""
    return spread(grid.permute(2, 0, 1), size, size)[None].to(portrait.model.device)


def _plain(portrait: Portrait, size: int, reach: float) -> Tensor:
    """The photo to `reach` crop units, finely enough for a picture of `size` pixels."""
    wide = portrait.alignment.widened(reach)
    side = round(min(size * _SURROUNDINGS * 1.2, max(2 * wide.span, 512), _LARGEST_CUT))
    if side > _LARGEST_KEPT:
        return _cut(portrait, wide, side)
    return portrait.cached(_cut, wide, side)


def _cut(portrait: Portrait, alignment: Alignment, side: int) -> Tensor:
    return cut(portrait.photo, alignment, side).to(portrait.model.device)
