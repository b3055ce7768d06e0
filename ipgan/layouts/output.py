"""What to make from a photo, and in which file format. `Settings` says how it is drawn."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..errors import IpganError
from ..io.formats import DPI, PRINT_DPI, check_format
from ..io.paper import Page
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
    page: str | None = None
    """With the next two, the fields of `Page`. None is a picture of the `size` setting."""
    orientation: str = Page.orientation
    margin: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.layout, str) or self.layout not in LAYOUTS:
            raise IpganError(f"layout must be {', '.join(LAYOUTS)}, not {quote(self.layout)}.")
        allowed = LAYOUTS[self.layout].formats
        object.__setattr__(self, "format", check_format(self.format or allowed[0], allowed))
        object.__setattr__(self, "face", check_face(self.face))
        if self.dpi is not None:
            object.__setattr__(self, "dpi", DPI.check("dpi", self.dpi))
        if paper := self.paper:
            if not LAYOUTS[self.layout].paged:
                paged = " and ".join(name for name, layout in LAYOUTS.items() if layout.paged)
                raise IpganError(f"A page is for the layouts {paged}, not {self.layout}.")
            checked = {"page": paper.name, "orientation": paper.orientation, "margin": paper.margin}
            for name, value in (checked | {"dpi": paper.dpi}).items():
                object.__setattr__(self, name, value)
        elif (self.orientation, self.margin) != (Page.orientation, None):
            raise IpganError("An orientation or a margin needs a page, such as a4.")

    @property
    def paper(self) -> Page | None:
        if self.page is None:
            return None
        return Page(self.page, self.orientation, self.margin, self.dpi or PRINT_DPI)

    @property
    def choices(self) -> dict[str, Any]:
        """A settings file's `export`: all that is not the default."""
        usual = vars(Output(face=self.face))
        return {name: value for name, value in vars(self).items() if value != usual[name]}

    @property
    def suffix(self) -> str:
        return ".jpg" if self.format == "jpeg" else f".{self.format}"

    @property
    def each_face(self) -> bool:
        """Whether a photo gives a file for every face in it."""
        return self.face == "all" and LAYOUTS[self.layout].per_face
