"""A loop in which the photo turns into its caricature and back."""

from __future__ import annotations

import io
import math
from typing import TYPE_CHECKING

import numpy as np
import torch
from PIL import Image

from .geometry.lattice import spread
from .geometry.spline import sample
from .images import to_image, to_tensor
from .io.colour import to_srgb
from .io.formats import ANIMATION_FORMATS, check_format
from .nets.devices import inference
from .render.painting import style_backdrop
from .settings import Settings

if TYPE_CHECKING:
    from .caricature import Caricature
    from .caricaturist import Caricaturist
    from .portrait import Portrait

_STEPS = 12
_STEP_MS, _PHOTO_MS, _CARICATURE_MS = 60, 700, 1500


def animate(
    artist: Caricaturist, portrait: Portrait, settings: Settings | None = None, format: str = "gif"
) -> bytes:
    """An endlessly looping GIF or WebP file. A GIF lays a transparent backdrop on white."""
    format = check_format(format, ANIMATION_FORMATS)
    settings = settings or Settings()
    ground = _ground(portrait, settings)
    frames = [_frame(artist, portrait, settings, ground, n / _STEPS) for n in range(_STEPS + 1)]
    if format == "gif":
        frames = [_paletted(to_srgb(frame, None)) for frame in frames]
    between = [_STEP_MS] * (_STEPS - 1)
    file = io.BytesIO()
    frames[0].save(
        file,
        format,
        save_all=True,
        append_images=frames[1:] + frames[-2:0:-1],
        duration=[_PHOTO_MS, *between, _CARICATURE_MS, *between],
        loop=0,
        **({"optimize": False} if format == "gif" else {"quality": 85, "method": 0}),
    )
    return file.getvalue()


def _paletted(frame: Image.Image) -> Image.Image:
    """Median cut is slow on many colours, and a sample of the pixels gives as good a palette."""
    palette = frame.resize((96, 96), Image.Resampling.NEAREST).quantize()
    return frame.quantize(palette=palette)


def _frame(
    artist: Caricaturist, portrait: Portrait, settings: Settings, ground: Image.Image, time: float
) -> Image.Image:
    """The shape moves and the paint fades in together, easing at both ends."""
    share = (1 - math.cos(math.pi * time)) / 2
    edits = [(point, x * share, y * share) for point, x, y in settings.edits]
    moved = settings.updated({"alpha": settings.alpha * share, "edits": edits})
    result = artist.draw(portrait, moved)
    photo, painted = _warped_photo(result), result.image.convert("RGBA")
    plain = Image.alpha_composite(ground, photo)
    if settings.backdrop == "original":
        # The painting's own surroundings would be padding, beyond the photo's edges.
        cut_out = artist.draw(portrait, moved, backdrop="transparent").image
        painted = Image.composite(painted, Image.alpha_composite(ground, cut_out), photo)
    blend = Image.blend(plain.convert("RGBa"), painted.convert("RGBa"), share)
    return blend.convert("RGBA").convert(result.image.mode)


@inference
def _ground(portrait: Portrait, settings: Settings) -> Image.Image:
    """What shows beyond the photo's edges."""
    if settings.backdrop == "style" and (
        image := style_backdrop(portrait, settings, settings.size)
    ):
        return image.convert("RGBA")
    colours = {"style": "white", "original": "white", "transparent": "#ffffff00"}
    return Image.new(
        "RGBA", (settings.size,) * 2, colours.get(settings.backdrop, settings.backdrop)
    )


def _warped_photo(result: Caricature) -> Image.Image:
    """The photo under the warp of `result`, as RGBA that is clear beyond the photo's edges."""
    portrait, size = result.portrait, result.settings.size
    scale = size * result.zoom / portrait.alignment.span
    image = portrait.photo.scaled(scale)
    level = image.width / portrait.photo.size[0]
    nodes = portrait.alignment.scaled(level).to_photo(result.grid)
    low = np.clip(nodes.min((0, 1)) - 4, 0, np.subtract(image.size, 1)).astype(int)
    high = np.clip(nodes.max((0, 1)) + 4, low + 1, image.size).astype(int)
    width, height = np.ceil((high - low) * min(scale / level, 1)).astype(int).tolist()
    region = image.resize((width, height), box=(*low.tolist(), *high.tolist()))

    within = torch.from_numpy(2 * (nodes - low) / (high - low) - 1).float()
    places = spread(within.permute(2, 0, 1), size, size).permute(1, 2, 0)
    warped = to_image(sample(to_tensor(region), places[None])[0])
    pixels = (1 - places.abs().numpy()) * (high - low) / 2 * scale / level
    warped.putalpha(Image.fromarray(((pixels.min(2) + 0.5).clip(0, 1) * 255).astype(np.uint8)))
    return warped
