"""The pages that pictures are printed on."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import IpganError
from ..limits import MAX_PAGE_PIXELS
from ..settings import Range, quote
from .formats import DPI, PRINT_DPI

MM_PER_INCH = 25.4
AVATAR = "avatar"
_MILLIMETRES = {
    "square": (203.2, 203.2),
    "4x6": (101.6, 152.4),
    "5x7": (127.0, 177.8),
    "a4": (210.0, 297.0),
    "letter": (215.9, 279.4),
    "a3": (297.0, 420.0),
}
PAGES = (*_MILLIMETRES, AVATAR)
ORIENTATIONS = ("auto", "portrait", "landscape")
MARGIN = Range(
    0, 30, 0.5, "The page's margin in millimetres; by default a twentieth of its shorter side"
)
PAGE_HELP = f"{', '.join(PAGES)}; at {PRINT_DPI} dpi unless another is given"
ORIENTATION_HELP = "portrait, landscape, or auto for whichever way the faces come out larger"
_USUAL_MARGIN = 0.05
_LEAST_PIXELS = 200


@dataclass(frozen=True)
class Page:
    """Construction validates every value and raises `IpganError`."""

    name: str = "a4"
    """One of `PAGES`. An avatar is round, takes the `size` setting and has no margin."""
    orientation: str = "auto"
    """One of `ORIENTATIONS`. "auto" is whichever way the faces come out larger."""
    margin: float | None = None
    dpi: int = PRINT_DPI

    def __post_init__(self) -> None:
        for field, choices in (("name", PAGES), ("orientation", ORIENTATIONS)):
            value = getattr(self, field)
            if (text := str(value).strip().lower().replace("×", "x")) not in choices:
                what = field.replace("name", "page")
                raise IpganError(f"{what} must be {', '.join(choices)}, not {quote(value)}.")
            object.__setattr__(self, field, text)
        if self.margin is not None:
            object.__setattr__(self, "margin", MARGIN.check("margin", self.margin))
        object.__setattr__(self, "dpi", DPI.check("dpi", self.dpi))
        if self.name != AVATAR:
            width, height = sorted(self.sizes[0])
            if width < _LEAST_PIXELS or width * height > MAX_PAGE_PIXELS:
                raise IpganError(
                    f"At {self.dpi} dpi that page is {width}×{height} pixels, and it must be from "
                    f"{_LEAST_PIXELS} a side to {MAX_PAGE_PIXELS / 1e6:g} million in all."
                )

    @property
    def sizes(self) -> tuple[tuple[int, int], ...]:
        """The width and height in pixels, for each way up that `orientation` allows."""
        short, long = (self._pixels(side) for side in _MILLIMETRES[self.name])
        ways = {"portrait": (short, long), "landscape": (long, short)}
        return tuple(size for way, size in ways.items() if self.orientation in (way, "auto"))

    @property
    def border(self) -> int:
        """The margin in pixels."""
        usual = _USUAL_MARGIN * _MILLIMETRES[self.name][0]
        return self._pixels(usual if self.margin is None else self.margin)

    def _pixels(self, millimetres: float) -> int:
        return round(millimetres / MM_PER_INCH * self.dpi)
