"""Finds a font that has every character of a text, so that none is drawn as an empty box."""

from __future__ import annotations

import io
import os
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from fontTools.ttLib import TTFont
from PIL import ImageFont, features

from ..bundled import FONT
from ..errors import IpganError
from ..io.files import read_bytes
from ..limits import MAX_FONT_BYTES

FontSource = os.PathLike[str] | bytes | None
_SHAPED = ((0x0590, 0x109F), (0x1780, 0x18AF), (0xFB1D, 0xFDFF), (0xFE70, 0xFEFC))
"""The code points of scripts whose letters join, change places or run from right to left."""
_SHOWN = 5


@dataclass(frozen=True)
class Text:
    """Words, and the file of a font that can draw them all."""

    words: str
    font: bytes

    def at(self, size: float) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(io.BytesIO(self.font), max(size, 1))


def typeset(words: str, font: FontSource = None) -> Text:
    """`words` in `font`, or else in the bundled one. If neither has them all, `IpganError`."""
    shaped = any(low <= ord(letter) <= high for letter in words for low, high in _SHAPED)
    lacking: list[str] = []
    for source in (FONT,) if font is None else (font, FONT):
        data = read_font(source)
        known = _characters(data)
        visible = [c for c in words if c in known or not _is_invisible(c)]
        if missing := [c for c in dict.fromkeys(visible) if c not in known and c != "\n"]:
            lacking = lacking or missing
        elif shaped and not features.check("raqm"):
            raise IpganError("These words need the FriBiDi library to come out right; install it.")
        else:
            return Text("".join(visible), data)
    shown = ", ".join(_described(letter) for letter in lacking[:_SHOWN])
    raise IpganError(
        f"The font lacks {shown}{' and more' * (len(lacking) > _SHOWN)}; "
        "leave that out, or give a font that has all the words' characters."
    )


def read_font(source: os.PathLike[str] | bytes) -> bytes:
    """The content of a font's file, or `IpganError` if it is not one."""
    data = read_bytes(source, MAX_FONT_BYTES, "font")
    _characters(data)
    return data


def cut_down(source: os.PathLike[str] | bytes, texts: Iterable[str]) -> bytes:
    """A small font that sets `texts` as `source` does."""
    from fontTools import subset  # Slow to import, and seldom needed.

    font = TTFont(io.BytesIO(read_font(source)), fontNumber=0, recalcTimestamp=False)
    cutter = subset.Subsetter(subset.Options(layout_features=["*"], name_IDs=["*"]))
    # Shapers take some letters apart, and FreeType's hinter measures the others.
    text = "".join(texts)
    cutter.populate(text=text + unicodedata.normalize("NFD", text), unicodes=range(32, 127))
    file = io.BytesIO()
    try:
        cutter.subset(font)
        font.save(file)
    except Exception:  # fontTools raises whatever its parsers trip over.
        raise IpganError("The font is damaged, and cannot be saved with the settings.") from None
    return file.getvalue()


@lru_cache(maxsize=2)
def _characters(data: bytes) -> frozenset[str]:
    try:
        ImageFont.truetype(io.BytesIO(data), 100)
        return frozenset(map(chr, TTFont(io.BytesIO(data), fontNumber=0).getBestCmap()))
    except Exception:  # As above.
        raise IpganError("The font must be a scalable TrueType or OpenType file.") from None


def _is_invisible(letter: str) -> bool:
    """Such as the marks of direction and the variation selectors that come with pasted text."""
    return unicodedata.category(letter) == "Cf" or "\ufe00" <= letter <= "\ufe0f"


def _described(letter: str) -> str:
    code = f"U+{ord(letter):04X}"
    return f"{letter} ({code})" if letter.isprintable() else code
