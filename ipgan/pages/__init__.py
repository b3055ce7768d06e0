"""One person or several on a page of a true size, or one as a round avatar."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from PIL import Image

from ..compose.cutout import Cutout
from ..compose.panel import Panel
from ..errors import IpganError
from ..io.paper import AVATAR, Page
from ..limits import MAX_PEOPLE
from ..nets.devices import inference
from ..portrait import Portrait
from ..settings import BUST, Settings
from .avatar import draw_avatar
from .mount import mounted

__all__ = ["Page", "check_headcount", "draw_page"]

_STANDING = ("wave", "thumbs_up", "cheer")
"""Busts would float among whole figures, and so take these bodies in turn."""
_UNPAGED = 1.5
"""With no page, a picture is square, or this many times as long one way."""


def draw_page(people: Sequence[tuple[Portrait, Settings]], page: Page | None = None) -> Image.Image:
    """`people` in reading order. The first one's settings give the backdrop, caption and font.

    With no `page`, the picture has no margin, and its shorter side is the `size` setting.
    """
    check_headcount(len(people))
    return _draw(people[0][0], people, page)


@inference
def _draw(
    _owner: Portrait, people: Sequence[tuple[Portrait, Settings]], page: Page | None
) -> Image.Image:
    look = people[0][1]
    if any(settings.body != BUST for _, settings in people):
        people = [
            (portrait, own.updated({"body": pose}) if own.body == BUST else own)
            for (portrait, own), pose in zip(people, itertools.cycle(_STANDING))
        ]
    figures = [Cutout.of(portrait, settings) for portrait, settings in people]
    if page is None:
        side = max(look.size, figures[0].portrait.model.frame.size)
        long = round(side * _UNPAGED)
        image = _largest(figures, [(side, side), (long, side), (side, long)]).draw()
        width, height = (round(length * look.size / side) for length in image.size)
        image = image.resize((width, height), Image.Resampling.HAMMING)
    elif page.name == AVATAR:
        if len(figures) > 1:
            raise IpganError("An avatar holds one person; draw each face by itself.")
        return draw_avatar(figures[0])
    else:
        border = page.border
        sizes = [(width - 2 * border, height - 2 * border) for width, height in page.sizes]
        image = _largest(figures, sizes).draw()
        image = mounted(image, border, look.backdrop == "transparent")
    return image if look.backdrop == "transparent" else image.convert("RGB")


def check_headcount(count: int, at_least: bool = False) -> None:
    if not 1 <= count <= MAX_PEOPLE:
        found = f"at least {count}" if at_least and count else count
        raise IpganError(f"A group holds 1 to {MAX_PEOPLE} people, and this one has {found}.")


def _largest(figures: list[Cutout], sizes: Sequence[tuple[int, int]]) -> Panel:
    """The panel whose faces are largest for its area."""
    panels = [Panel(figures, size) for size in sizes]
    return max(panels, key=lambda p: p.arrangement.scale**2 / (p.size[0] * p.size[1]))
