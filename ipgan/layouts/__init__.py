"""The one table of what can be made from a photo. The CLI, API and page offer its entries."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..io.formats import ANIMATION_FORMATS, FORMATS, PRINT_FORMATS
from . import makers

if TYPE_CHECKING:
    from .makers import Job


@dataclass(frozen=True)
class Layout:
    label: str
    """Its name on the page."""
    help: str
    make: Callable[[Job], bytes]
    """The content of one file."""
    formats: tuple[str, ...] = FORMATS
    """The first is the default."""
    per_face: bool = True
    """Whether each face gets a file of its own, or the photo gets one for all of them."""
    paged: bool = False
    """Whether it can be laid out on a page."""
    gathers: bool = False
    """Whether it can take people from several photos."""
    sized: bool = True
    """Whether it follows the `size` setting."""


LAYOUTS = {
    "portrait": Layout("Caricature", "the caricature", makers.portrait, PRINT_FORMATS, paged=True),
    "group": Layout(
        "Group",
        "everyone together on one backdrop",
        makers.group,
        PRINT_FORMATS,
        per_face=False,
        paged=True,
        gathers=True,
    ),
    "sticker": Layout("Sticker", "the figure cut out, with a white border", makers.sticker),
    "stickers": Layout(
        "Sticker pack",
        "a ZIP of stickers for chat apps, with poses, words and expressions",
        makers.stickers,
        formats=("zip",),
        sized=False,
    ),
    "animation": Layout(
        "Animation",
        "a loop from the photo to the caricature and back",
        makers.animation,
        formats=ANIMATION_FORMATS,
    ),
    "overlay": Layout(
        "Warp grid", "the control points, their arrows and the deformed grid", makers.overlay
    ),
    "compare": Layout("Before and after", "the photo beside the caricature", makers.compare),
    "strip": Layout("α strip", "the face at five values of alpha", makers.strip),
    "variations": Layout("Variations", "the face under several noise seeds", makers.variations),
    "styles": Layout("Style sheet", "the face in every named style", makers.styles),
    "scene": Layout(
        "Whole photo",
        "the whole photo, with every head exaggerated in place",
        makers.scene,
        per_face=False,
        sized=False,
    ),
}

FORMAT_HELP = (
    f"{', '.join(FORMATS)}; for a portrait or group also pdf; "
    f"for an animation {', '.join(ANIMATION_FORMATS)}; for stickers zip"
)
