"""What to make from a photo, and in which file format. `Settings` says how it is drawn."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import IpganError
from ..io.formats import ANIMATION_FORMATS, DPI, FORMATS, check_format
from ..settings import check_face, quote

LAYOUTS = {
    "portrait": "the caricature",
    "sticker": "the figure cut out, with a white border",
    "animation": "a loop from the photo to the caricature and back",
    "overlay": "the control points, their arrows and the deformed grid",
    "compare": "the photo beside the caricature",
    "strip": "the face at five values of alpha",
    "variations": "the face under eight noise seeds",
    "styles": "the face in every named style",
    "scene": "the whole photo, with every head exaggerated in place",
}


@dataclass(frozen=True)
class Output:
    """Construction validates every value and raises `IpganError`."""

    layout: str = "portrait"
    """One of `LAYOUTS`."""
    face: int | str = 0
    """A face's number, counting from 0 for the largest, or "all" for one file each."""
    format: str = ""
    """One of `FORMATS`, or of `ANIMATION_FORMATS`; the first unless given."""
    dpi: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.layout, str) or self.layout not in LAYOUTS:
            raise IpganError(f"layout must be {', '.join(LAYOUTS)}, not {quote(self.layout)}.")
        allowed = ANIMATION_FORMATS if self.layout == "animation" else FORMATS
        object.__setattr__(self, "format", check_format(self.format or allowed[0], allowed))
        object.__setattr__(self, "face", check_face(self.face))
        if self.dpi is not None:
            object.__setattr__(self, "dpi", DPI.check("dpi", self.dpi))

    @property
    def suffix(self) -> str:
        return ".jpg" if self.format == "jpeg" else f".{self.format}"
