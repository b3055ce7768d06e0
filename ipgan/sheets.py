"""One face drawn several ways, side by side in one picture."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from PIL import Image

from .settings import Settings

if TYPE_CHECKING:
    from .caricaturist import Caricaturist
    from .portrait import Portrait

ALPHAS = (0.0, 0.5, 1.0, 1.5, 2.0)
VARIATIONS = 8
VARIATION_NOISE = 0.6
"""The noise of the variations, when the setting is 0."""


def compare(artist: Caricaturist, portrait: Portrait, settings: Settings) -> Image.Image:
    """The photo and the caricature, in the same framing."""
    result = artist.draw(portrait, settings)
    return tile([result.before(), result.image], 2)


def alpha_strip(
    artist: Caricaturist, portrait: Portrait, settings: Settings, alphas: Iterable[float] = ALPHAS
) -> Image.Image:
    """The papers' row of growing exaggeration."""
    pictures = [artist.draw(portrait, settings, alpha=alpha).image for alpha in alphas]
    return tile(pictures, len(pictures))


def variations(artist: Caricaturist, portrait: Portrait, settings: Settings) -> Image.Image:
    """`VARIATIONS` noise seeds, from `settings.noise_seed` up."""
    noisy = settings.updated({"noise": settings.noise or VARIATION_NOISE})
    seeds = range(noisy.noise_seed, noisy.noise_seed + VARIATIONS)
    return tile([artist.draw(portrait, noisy, noise_seed=seed).image for seed in seeds], 4)


def styles(artist: Caricaturist, portrait: Portrait, settings: Settings) -> Image.Image:
    """The named styles in order, or seeds 0 to 8 for a model that names none."""
    names: Sequence[str | int] = artist.styles or range(9)
    pictures = [artist.draw(portrait, settings, style=name).image for name in names]
    return tile(pictures, math.ceil(math.sqrt(len(pictures))))


def tile(pictures: Sequence[Image.Image], columns: int) -> Image.Image:
    """Lay pictures of one size out in rows."""
    width, height = pictures[0].size
    rows = math.ceil(len(pictures) / columns)
    sheet = Image.new(pictures[-1].mode, (columns * width, rows * height), "#ffffff00")
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (index % columns * width, index // columns * height))
    return sheet
