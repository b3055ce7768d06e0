"""Puts figures, a backdrop and words together in one picture."""

from __future__ import annotations

from PIL import Image

from ..portrait import Portrait
from ..render.shaping import Shape
from ..settings import Settings
from .cutout import Cutout
from .panel import Panel


def with_words(portrait: Portrait, settings: Settings) -> tuple[Image.Image, Shape]:
    """The square picture, and its warp as seen by a camera that has made room for the words."""
    side, figure = max(settings.size, portrait.model.frame.size), Cutout.of(portrait, settings)
    panel = Panel([figure], (side, side))
    image = panel.draw().resize((settings.size,) * 2, Image.Resampling.HAMMING)
    shape = figure.framed(panel.arrangement.places[0].eyes, panel.arrangement.scale, side)
    return image if settings.backdrop == "transparent" else image.convert("RGB"), shape
