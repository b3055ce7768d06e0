"""The pictures that the page shows. They travel inside the reply, and never touch the disk."""

from __future__ import annotations

import base64
import dataclasses
from collections.abc import Sequence
from typing import Any

from PIL import Image

from .. import export
from ..caricature import Caricature
from ..caricaturist import Caricaturist
from ..errors import IpganError
from ..export.saved_settings import Document
from ..io.formats import DPI
from ..io.paper import AVATAR
from ..pages import Page, draw_page
from ..portrait import Portrait
from ..settings import Settings, quote
from .photo_cache import CachedPhoto

MAX_SIZE = 1280
TILE_SIZE = 192
_PAGE_LENGTH = 1.5
"""A previewed page's longer side, in `size` settings."""


def preview(
    artist: Caricaturist, cached: CachedPhoto, face: int | str, settings: Settings, view: str
) -> dict[str, Any]:
    _check_size(settings)
    result = artist.draw(cached.portrait(face, aside=view == "tile"), settings)
    return {**_view(result, view), "warnings": result.portrait.warnings}


def page(people: Sequence[tuple[Portrait, Settings]], paper: Page | None) -> dict[str, Any]:
    """A group, or one person on a page: what the download holds, at about the `size` setting."""
    portrait, settings = people[0]
    _check_size(settings)
    if paper and paper.name != AVATAR:
        dpi = paper.dpi * _PAGE_LENGTH * settings.size / max(paper.sizes[0])
        paper = dataclasses.replace(paper, dpi=round(max(dpi, DPI.low)))
    image = data_url(draw_page(people, paper))
    if len(people) == 1:
        return {"image": image, "warnings": portrait.warnings}
    poor = [str(place) for place, (each, _) in enumerate(people, 1) if each.warnings]
    warning = f"Person {', '.join(poor)} may draw poorly; pick them and press Result to see why."
    return {"image": image, "warnings": [warning] if poor else []}


def whole_photo(cached: CachedPhoto, document: Document) -> dict[str, Any]:
    _check_size(document.settings)
    return {"image": data_url(cached.scene(document, document.settings.size))}


def data_url(image: Image.Image, lossless: bool = False) -> str:
    format = "png" if lossless or image.has_transparency_data else "jpeg"
    return f"data:image/{format};base64,{base64.b64encode(export.encode(image, format)).decode()}"


def _view(result: Caricature, view: str) -> dict[str, Any]:
    if view in ("portrait", "tile"):
        return {"image": data_url(result.image)}
    if view == "overlay":
        return {"image": data_url(result.overlay())}
    if view == "compare":
        return {"image": data_url(result.image), "before": data_url(result.before())}
    if view == "reshape":
        return {"image": data_url(result.image), "shape": _shape(result)}
    raise IpganError(f"{quote(view)} is not a view.")


def _check_size(settings: Settings) -> None:
    if settings.size > MAX_SIZE:
        raise IpganError(f"A preview is at most {MAX_SIZE} pixels wide.")


def _shape(result: Caricature) -> dict[str, Any]:
    """The edit that pulls point i to p is `to_centre[i] + p / zoom`, so the page works it out."""
    to_centre = [
        next(move for point, *move in result.dragged(index, (0, 0)) if point == index)
        for index in range(len(result.points))
    ]
    return {"handles": result.handles.tolist(), "to_centre": to_centre, "zoom": result.zoom}
