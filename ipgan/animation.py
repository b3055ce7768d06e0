"""A loop in which the photo turns into its caricature and back."""

from __future__ import annotations

import io
import math
from typing import TYPE_CHECKING

from PIL import Image

from .io.colour import to_srgb
from .io.formats import ANIMATION_FORMATS, check_format
from .settings import Settings

if TYPE_CHECKING:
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
    frames = [_frame(artist, portrait, settings, step / _STEPS) for step in range(_STEPS + 1)]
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
    artist: Caricaturist, portrait: Portrait, settings: Settings, time: float
) -> Image.Image:
    """The shape moves and the paint fades in together, easing at both ends."""
    share = (1 - math.cos(math.pi * time)) / 2
    edits = [(point, x * share, y * share) for point, x, y in settings.edits]
    moved = settings.updated({"alpha": settings.alpha * share, "edits": edits})
    painted = artist.draw(portrait, moved).image
    plain = artist.draw(portrait, moved, strength=0, backdrop="original").image
    return Image.blend(plain.convert(painted.mode), painted, share)
