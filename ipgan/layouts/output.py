"""What to make from a photo, and in which file format. `Settings` says how it is drawn."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import IpganError
from ..io.formats import DPI, check_format
from ..settings import SUBJECT, check_face, quote
from . import LAYOUTS


@dataclass(frozen=True)
class Output:
    """Construction validates every value and raises `IpganError`."""

    layout: str = "portrait"
    """One of `LAYOUTS`."""
    face: int | str = SUBJECT
    """`SUBJECT`, a face's number from 0 for the largest, or "all" for one file each."""
    format: str = ""
    """One of the layout's formats; the first unless given."""
    dpi: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.layout, str) or self.layout not in LAYOUTS:
            raise IpganError(f"layout must be {', '.join(LAYOUTS)}, not {quote(self.layout)}.")
        allowed = LAYOUTS[self.layout].formats
        object.__setattr__(self, "format", check_format(self.format or allowed[0], allowed))
        object.__setattr__(self, "face", check_face(self.face))
        if self.dpi is not None:
            object.__setattr__(self, "dpi", DPI.check("dpi", self.dpi))

    @property
    def suffix(self) -> str:
        return ".jpg" if self.format == "jpeg" else f".{self.format}"

    @property
    def each_face(self) -> bool:
        """Whether a photo gives a file for every face in it."""
        return self.face == "all" and LAYOUTS[self.layout].per_face
