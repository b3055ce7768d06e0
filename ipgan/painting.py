"""Paints a portrait in a style, warps the paint, and lays it on a backdrop."""

from __future__ import annotations

from collections.abc import Hashable

import torch
from PIL import Image, ImageColor, ImageOps
from torch import Tensor
from torch.nn import functional as F

from . import flow, shaping
from .errors import IpganError
from .images import Photo, reference_image, to_image, to_tensor
from .portrait import Portrait, crop
from .settings import Settings, quote
from .warp import sample

_SURROUNDINGS = 1.75
"""The plain photo is cut this much wider than the crop, as a shrunken body uncovers more of it."""
_LARGEST_CUT = 3072
_BAND_PIXELS = 512 * 512
"""Large pictures are finished a band of rows at a time, which bounds the memory."""


def style_code(portrait: Portrait, settings: Settings) -> Tensor:
    """The code [1, D] of the style in `settings`."""
    model, style = portrait.model, settings.style
    if style is None:
        style = model.styles[0] if model.styles else 0
    if isinstance(style, str) and style not in model.styles:
        choices = ", ".join([*model.styles, "a whole-number seed or a reference picture"])
        raise IpganError(f"{quote(style)} is not a style; use {choices}.")
    if isinstance(style, str | int):
        return model.style_code(style)

    def encode() -> Tensor:
        square = ImageOps.fit(reference_image(style), (model.frame.size,) * 2)
        return model.encode_style(to_tensor(square).to(model.device))

    # Files and arrays can change between calls; bytes and opened photos cannot.
    return (
        portrait.memo.get("reference", style, encode)
        if isinstance(style, Photo | bytes)
        else encode()
    )


def picture(portrait: Portrait, settings: Settings, grid: Tensor) -> Image.Image:
    """The finished picture, where `grid` is a lattice of the crop coordinates that it shows."""
    size = max(settings.size, portrait.model.frame.size)
    strength, backdrop = settings.strength, settings.backdrop
    code = style_code(portrait, settings)

    def spread() -> Tensor:
        nodes = torch.cat([grid, shaping.inside(portrait, grid)[..., None]], 2).permute(2, 0, 1)
        return flow.spread(nodes.to(code.device), size, size)[None]

    # Prints are too large to be worth remembering.
    small = size == portrait.model.frame.size
    dense = portrait.memo.get("places", grid.numpy().tobytes(), spread) if small else spread()
    places = dense[:, :2].permute(0, 2, 3, 1)
    if strength == 0 and backdrop in ("style", "original"):
        return _image(_plain(portrait, places), settings.size)

    figure, opacity, ground = painted(portrait, code, places, dense[:, 2:])
    if strength < 1 or backdrop == "original":
        photo = _plain(portrait, places)
        figure = figure.lerp(photo, 1 - strength)
        if ground is not None:
            ground = photo if backdrop == "original" else photo.lerp_(ground, strength)
    if backdrop == "transparent":
        # Clear pixels carry no colour, so that none of the room hides under them.
        return _image(torch.cat([figure * (opacity > 1 / 510), opacity * 2 - 1], 1), settings.size)
    if backdrop.startswith("#"):
        ground = figure.new_tensor(ImageColor.getrgb(backdrop)).view(1, 3, 1, 1) / 127.5 - 1
    return _image(figure if ground is None else torch.lerp(ground, figure, opacity), settings.size)


def painted(
    portrait: Portrait, code: Tensor, places: Tensor, inside: Tensor
) -> tuple[Tensor, Tensor, Tensor | None]:
    """The figure's colour and opacity at the crop coordinates `places` [1, S, S, 2], and the
    style's backdrop. The figure ends where `inside` [1, 1, S, S] falls to zero."""
    model, size = portrait.model, places.shape[1]
    key: Hashable = tuple(code[0].tolist())
    layers = portrait.memo.get("layers", key, lambda: model.decode(portrait.content, code))
    if size > 1.5 * layers.shape[-1]:
        # Bilinear sampling alone would show the pixel grid along every line.
        layers = F.interpolate(layers, scale_factor=2, mode="bicubic")
        finish, ground = model.medium(code, size)
    else:
        finish, ground = portrait.memo.get("medium", (key, size), lambda: model.medium(code, size))
    # grid_sample shares its work between cores by batch only.
    halves = 2 - layers.shape[1] % 2
    layers = layers.view(halves, -1, *layers.shape[2:])
    bands = []
    for top in range(0, size, step := _BAND_PIXELS // size):
        rows = slice(top, top + step)
        warped = sample(layers, places[:, rows].expand(halves, -1, -1, -1))
        bands.append(finish(warped.flatten(0, 1)[None], inside[:, :, rows], rows))
    figure, opacity = (
        bands[0] if len(bands) == 1 else (torch.cat(b, 2) for b in zip(*bands, strict=True))
    )
    return figure, opacity, ground


def _plain(portrait: Portrait, places: Tensor) -> Tensor:
    wide = portrait.alignment.widened(_SURROUNDINGS)
    size = round(min(places.shape[1] * _SURROUNDINGS * 1.2, max(2 * wide.span, 512), _LARGEST_CUT))
    cut = portrait.memo.get("plain", size, lambda: crop(portrait.photo, wide, size))
    source = to_tensor(cut).to(places.device)
    return F.grid_sample(source, places / _SURROUNDINGS, "bilinear", "reflection", False)


def _image(pixels: Tensor, size: int) -> Image.Image:
    image = to_image(pixels[0])
    return image if image.width == size else image.resize((size, size), Image.Resampling.HAMMING)
