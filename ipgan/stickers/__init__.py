"""A pack of stickers of one person, in the size and format that chat apps take."""

from __future__ import annotations

import io
import zipfile
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..compose.cutout import Box, Cutout
from ..compose.panel import lay
from ..errors import IpganError
from ..export import bordered
from ..nets.devices import inference
from ..portrait import Portrait
from ..settings import BUST, Settings
from ..text.fitting import fit
from ..text.fonts import typeset
from ..text.labels import INK
from ..vector.sheet import Sheet
from .doodles import DOODLES
from .expressions import expressed

SIDE, MAX_BYTES = 512, 100_000
_QUALITIES = (90, 75, 55, 30, 0)
_MARGIN = 26
"""Pixels left for the white border, and for the clear edge that chat apps ask for."""
_WORDS = Box(44, 372, 468, 476)
_WAIST = 1.15
"""How much of a body shows under the chin, in faces. The rest would make the head too small."""
_LINE = 4


@dataclass(frozen=True)
class Sticker:
    words: str
    body: str
    expression: str
    colour: str
    doodle: str | None = None


PACK = {
    "hi": Sticker("Hi there!", "wave", "smile", "#ffd43b"),
    "ok": Sticker("Nice one!", "thumbs_up", "smile", "#8ce070", "sparkle"),
    "yay": Sticker("Hooray!", "cheer", "laugh", "#ff9f43", "star"),
    "no-idea": Sticker("No idea", "shrug", "doubt", "#c9b2ff"),
    "love": Sticker("Love you", "heart", "smile", "#ff9db5", "heart"),
    "laugh": Sticker("Ha ha ha!", BUST, "laugh", "#ffd43b", "drop"),
    "wow": Sticker("Whaaat?!", BUST, "surprise", "#6fe0d2", "sparkle"),
    "sorry": Sticker("So sorry", BUST, "sad", "#8fd0ff", "drop"),
    "no": Sticker("No way!", BUST, "cross", "#ff6b5e", "bolt"),
    "hmm": Sticker("Really?", BUST, "doubt", "#d5e86b"),
}


@inference
def draw_stickers(portrait: Portrait, settings: Settings | None = None) -> dict[str, Image.Image]:
    """RGBA pictures by name: `PACK`, and one with the `caption` and `body` of `settings` if set."""
    if not portrait.model.named_points:
        raise IpganError(f"These weights ({portrait.model.preset}) cannot make a sticker pack.")
    settings = (settings or Settings()).updated({"backdrop": "transparent", "strength": 1})
    own = {"own": Sticker(settings.caption, settings.body, "smile", "#ffd43b", "sparkle")}
    pack = own | PACK if settings.caption else PACK
    return {
        name: _draw(portrait, settings, sticker, (-1) ** place)
        for place, (name, sticker) in enumerate(pack.items())
    }


def zipped(stickers: dict[str, Image.Image]) -> bytes:
    """A ZIP of WebP files, each under `MAX_BYTES`."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for place, (name, image) in enumerate(stickers.items(), 1):
            archive.writestr(zipfile.ZipInfo(f"{place:02}-{name}.webp"), small_webp(image))
    return file.getvalue()


def small_webp(image: Image.Image) -> bytes:
    for quality in _QUALITIES:
        file = io.BytesIO()
        image.save(file, "webp", quality=quality, method=2)
        if file.tell() < MAX_BYTES:
            return file.getvalue()
    raise IpganError(f"A sticker does not fit in {MAX_BYTES // 1000} kB; try a plainer style.")


def _draw(portrait: Portrait, settings: Settings, sticker: Sticker, lean: int) -> Image.Image:
    """`lean` is 1 or -1, for the side that the words rise to."""
    text = typeset(sticker.words, settings.font)
    posed = settings.updated({"body": sticker.body})
    edits = expressed(portrait, posed, sticker.expression)
    figure = Cutout.of(portrait, posed.updated({"edits": edits}))
    bottom = figure.chin + (_WAIST if figure.whole else 0.55)
    box = Box.around(figure.silhouette[figure.silhouette.imag < bottom])._replace(bottom=bottom)
    cut = _WORDS.centre.imag
    scale = min((SIDE - 2 * _MARGIN) / box.size.real, (cut - _MARGIN) / box.size.imag)
    eyes = complex(SIDE / 2 - scale * box.centre.real, cut - scale * bottom)

    image = Image.new("RGBA", (SIDE, SIDE))
    lay(image, *figure.layer(eyes, scale, Box(_MARGIN, 0, SIDE - _MARGIN, cut)))
    if sticker.doodle:
        image.alpha_composite(_doodles(sticker.doodle, figure.head.placed(eyes, scale), lean))
    words = Image.new("RGBA", image.size)
    block = fit(text, _WORDS.size.real, _WORDS.size.imag, spaces=2)
    block.draw(words, _WORDS.centre, sticker.colour, 0.1 * block.size, INK)
    pivot = _WORDS.centre.real, cut
    image.alpha_composite(words.rotate(4 * lean, Image.Resampling.BICUBIC, center=pivot))
    return bordered(image)


def _doodles(name: str, head: Box, side: int) -> Image.Image:
    """Two on one `side` of the `head`, and one on the other."""
    (outline, colour), sheet = DOODLES[name], Sheet(SIDE, SIDE)
    for way, height, radius in ((side, 0.2, 34), (side, 0.47, 21), (-side, 0.33, 27)):
        x = head.centre.real + way * (head.size.real / 2 + 0.8 * radius)
        x = np.clip(x, _MARGIN + radius, SIDE - _MARGIN - radius)
        centre = complex(x, head.top + height * head.size.imag)
        sheet.shapes([centre + radius * outline * np.exp(0.25j * way)], colour, _LINE, INK)
    return sheet.image()
