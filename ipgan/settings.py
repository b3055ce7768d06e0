"""Every drawing setting with its range and default, shared by the library, CLI, app and API."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from PIL import ImageColor

from . import bundled
from .errors import IpganError

if TYPE_CHECKING:
    from .images import PhotoSource

Edit = tuple[int, float, float]
"""A control point's index and the (x, y) added to its displacement, in crop units."""

FEATURES = ("eyes", "nose", "mouth", "jaw", "forehead", "ears")
SUBJECT = "subject"
"""The default `face`: whom the photo is of. A number counts from 0 for the largest face."""
BACKDROPS = ("style", "original", "transparent")
BUST, OWN, AUTO = "bust", "own", "auto"
BODIES = (BUST, *sorted(path.stem for path in bundled.BODIES.glob("*.toml")))
BUILDS = (AUTO, "slim", "average", "broad", "child")
BODY_HELP = {
    "body": f"What is drawn under the head: {', '.join(BODIES)}",
    "clothes": f"A colour such as #ffcc00, or {OWN} for the sitter's",
    "build": f"{', '.join(BUILDS)}; {AUTO} is child for a child's face, or else average",
}
MAX_LINES = 4
MAX_EDITS = 256
MAX_EDIT_LENGTH = 2.0
SEED_PATTERN = r"[-+]?[0-9]{1,400}"
"""A seed as text. It reads the same in Python and in JavaScript."""


@dataclass(frozen=True)
class Range:
    """The values that one numeric setting takes. A whole `step` means whole numbers only."""

    low: float
    high: float
    step: float
    help: str

    def check(self, name: str, value: object) -> float:
        whole = self.step >= 1
        if (
            isinstance(value, bool)
            or not isinstance(value, Real)
            or not self.low <= value <= self.high  # type: ignore[operator]
            or (whole and value % 1)
        ):
            kind = "a whole number" if whole else "a number"
            raise IpganError(
                f"{name} must be {kind} from {self.low:g} to {self.high:g}, not {quote(value)}."
            )
        return int(float(value)) if whole else float(value)


@dataclass(frozen=True)
class Words:
    """The text that one setting takes."""

    longest: int
    help: str

    def check(self, name: str, value: object) -> str:
        """The text with its accents composed, and no blank lines or runs of spaces."""
        if not isinstance(value, str):
            raise IpganError(f"{name} must be text, not {quote(value)}.")
        lines = (
            " ".join(line.split()) for line in unicodedata.normalize("NFC", value).splitlines()
        )
        text = "\n".join(line for line in lines if line)
        if len(text) > self.longest or text.count("\n") >= MAX_LINES:
            raise IpganError(
                f"{name} holds at most {self.longest} characters, on up to {MAX_LINES} lines."
            )
        return text


RANGES = {
    "alpha": Range(0, 3, 0.05, "How far the shape is exaggerated; 0 moves nothing"),
    "noise": Range(0, 1, 0.05, "How far the exaggeration strays from the model's own choice"),
    "strength": Range(0, 1, 0.05, "How much paint covers the photo; 0 is the warp alone"),
    "size": Range(64, 2048, 1, "Width and height of the picture in pixels"),
    **{name: Range(-1, 1, 0.05, f"Turn the {name} down or up") for name in FEATURES},
}
WORDS = {
    "caption": Words(120, "Words on a ribbon under the picture"),
    "name": Words(40, "The person's name, written under them"),
    "bubble": Words(120, "What the person says, in a speech bubble"),
}
FONT_HELP = "A TrueType or OpenType file to set the words in"


@dataclass(frozen=True)
class Settings:
    """How to draw one picture. Construction validates every value and raises `IpganError`."""

    alpha: float = 1.0
    noise: float = 0.0
    noise_seed: int = 0
    style: str | int | PhotoSource | None = None
    """A name, an integer seed or a reference picture; None is the model's first style.

    Text is a name, or a seed if it spells an integer. It is never opened as a file: give a
    reference picture as a `Path`, bytes, PIL image or array.
    """
    strength: float = 1.0
    size: int = 512
    eyes: float = 0.0
    nose: float = 0.0
    mouth: float = 0.0
    jaw: float = 0.0
    forehead: float = 0.0
    backdrop: str = "style"
    """One of `BACKDROPS`, or a CSS colour."""
    edits: tuple[Edit, ...] = ()
    ears: float = 0.0
    body: str = BUST
    """One of `BODIES`. Any but the bust is a whole figure."""
    clothes: str = OWN
    """A CSS colour, or the sitter's own."""
    build: str = AUTO
    """One of `BUILDS`."""
    caption: str = ""
    name: str = ""
    bubble: str = ""
    font: os.PathLike[str] | bytes | None = None
    """A TrueType or OpenType file for the words, as a `Path` or bytes; None is the bundled one."""

    def __post_init__(self) -> None:
        clean: dict[str, object] = {n: r.check(n, getattr(self, n)) for n, r in RANGES.items()}
        clean["noise_seed"] = _seed("noise_seed", self.noise_seed)
        clean["style"] = _style(self.style)
        clean["backdrop"] = _colour("backdrop", self.backdrop, BACKDROPS)
        clean["body"] = _choice("body", self.body, BODIES)
        clean["clothes"] = _colour("clothes", self.clothes, (OWN,))
        clean["build"] = _choice("build", self.build, BUILDS)
        clean["edits"] = _edits(self.edits)
        clean |= {name: words.check(name, getattr(self, name)) for name, words in WORDS.items()}
        if not isinstance(self.font, os.PathLike | bytes | None):
            raise IpganError(f"font must be a Path or a file's bytes, not {quote(self.font)}.")
        for name, value in clean.items():
            object.__setattr__(self, name, value)

    def updated(self, changes: Mapping[str, Any]) -> Settings:
        """Return a copy with `changes` applied, refusing names that are not settings."""
        current = {field.name: getattr(self, field.name) for field in fields(self)}
        for name in changes:
            if name not in current:
                raise IpganError(f"{quote(name)} is not a setting; use {', '.join(current)}.")
        return Settings(**{**current, **changes})

    @property
    def words(self) -> tuple[str, ...]:
        """The texts in `WORDS` that are not empty."""
        return tuple(text for name in WORDS if (text := getattr(self, name)))

    @property
    def dragged(self) -> tuple[int, ...]:
        """The points that `edits` move."""
        return tuple(point for point, _, _ in self.edits)

    @property
    def features(self) -> tuple[float, ...]:
        """The per-feature settings, in the order of `FEATURES`."""
        return tuple(getattr(self, name) for name in FEATURES)


def quote(value: object) -> str:
    """Show a user's value in an error message, on one line and at a bounded length."""
    text = " ".join(repr(value).split())
    return text if len(text) <= 40 else text[:37] + "..."


def check_style(style: object, names: Sequence[str]) -> None:
    """Refuse a name that is not among a model's `names`. Seeds and pictures pass."""
    if isinstance(style, str) and style not in names:
        choices = ", ".join([*names, "a whole-number seed or a reference picture"])
        raise IpganError(f"{quote(style)} is not a style; use {choices}.")


def check_face(face: object) -> int | str:
    text = str(face).strip().lower().removesuffix(".0")
    if text.isdecimal() and len(text) < 10:
        return int(text)
    if text not in (SUBJECT, "all"):
        raise IpganError(f"face must be a whole number from 0, subject or all, not {quote(face)}.")
    return text


def _seed(name: str, value: object) -> int:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise IpganError(f"{name} must be a whole number, not {quote(value)}.")
    return int(value)


def _style(value: object) -> object:
    if isinstance(value, str):
        text = value.strip().lower()
        return int(text) if re.fullmatch(SEED_PATTERN, text) else text
    return _seed("A style seed", value) if isinstance(value, Real) else value


def _choice(name: str, value: object, choices: Sequence[str]) -> str:
    text = str(value).strip().lower()
    if text not in choices:
        raise IpganError(f"{name} must be one of {', '.join(choices)}, not {quote(value)}.")
    return text


def _colour(name: str, value: object, words: Sequence[str]) -> str:
    text = str(value).strip().lower()
    if text in words:
        return text
    try:
        return "#{:02x}{:02x}{:02x}".format(*(min(c, 255) for c in ImageColor.getrgb(text)[:3]))
    except ValueError:
        raise IpganError(
            f"{name} must be {', '.join(words)} or a colour such as #ffcc00, not {quote(value)}."
        ) from None


def _edits(value: Any) -> tuple[Edit, ...]:
    index = Range(0, MAX_EDITS - 1, 1, "")
    offset = Range(-MAX_EDIT_LENGTH, MAX_EDIT_LENGTH, 0, "")
    try:
        moves = {
            int(index.check("An edit's point", point)): (
                offset.check("An edit's x", x),
                offset.check("An edit's y", y),
            )
            for point, x, y in value
        }
    except (TypeError, ValueError):
        raise IpganError("edits must be a list of [point, x, y] entries.") from None
    return tuple((point, *moves[point]) for point in sorted(moves))
