"""The shipped model: a narrow IPGAN with skips, a matte, and layers that stay crisp at any size."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from ...settings import FEATURES
from ..base import Content, Finish, Model, seeded
from . import bust
from .controller import HEAD, NOISE, NOISE_LIMIT, Controller, outline
from .crown import finished
from .matcher import Matcher
from .matte import connected, silhouette
from .medium import Medium
from .painter import Painter, Sketcher, complexion
from .reader import FACE, FRAME, MATTE, SIZE, Reader
from .styles import DIALS, Dials, seed_code
from .textures import textures_of

_NOISE_SCALE = 0.8
"""The spread of the controller's noise at a setting of 1."""
_BRIGHTEST_ONE_IN = 200
"""A crop's white is the level that one pixel in this many reaches."""


@dataclass(frozen=True)
class StudioConfig:
    styles: tuple[str, ...] = ("plain",)
    media: int = 1
    """How many of `styles`, from the first, the seeds and the style encoder start from."""
    paint_width: int = 48
    control_width: int = 224


class Studio(Model):
    preset = "studio"
    config_type = StudioConfig
    frame = FRAME
    head = slice(HEAD)

    codes: Tensor

    def __init__(self, config: StudioConfig) -> None:
        super().__init__()
        self.config = config
        self.reader = Reader()
        self.sketcher = Sketcher(config.paint_width)
        self.painter = Painter(config.paint_width)
        self.controller = Controller(config.control_width)
        self.matcher = Matcher(config.media)
        self.register_buffer("codes", torch.zeros(len(config.styles), len(DIALS)))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def styles(self) -> tuple[str, ...]:
        return tuple(self.config.styles)

    def read(self, photos: Tensor) -> Content:
        """The levelled photos, with the reader's maps of this person alone, and their landmarks."""
        photos = levelled(photos.contiguous())
        with _narrow():
            found = self.reader(F.interpolate(photos, SIZE, mode="bilinear", antialias=True))
        maps = found["maps"]
        face = maps[:, FACE]
        # Whatever is face is person.
        matte = torch.maximum(maps[:, MATTE], torch.where(face > 0, 6 * face, -20))
        maps = torch.cat([connected(matte, face), maps[:, MATTE.stop :]], 1)
        return {
            "photo": photos,
            "maps": maps,
            "landmarks": found["landmarks"],
            "face": found["face"],
        }

    def rejects(self, content: Content) -> bool:
        return bool(content["face"] < 0)

    def encode(self, photos: Tensor) -> Content:
        return self._sketch(self.read(photos))

    def encode_cut(self, photo: Tensor, inside: Tensor) -> Content:
        found = self.read(photo)
        found["photo"] = finished(found["photo"], found["maps"], found["landmarks"], inside)
        return self._sketch(found)

    def _sketch(self, found: Content) -> Content:
        photos, maps = found.pop("photo"), found.pop("maps")
        large, look = enlarged(maps), complexion(photos, maps)
        with _narrow():
            content = self.sketcher(photos, large, look)
        content["matte"] = connected(content["matte"], large[:, FACE])
        reach = outline(found["landmarks"], maps[:, MATTE])
        return {**found, **content, "silhouette": silhouette(content["matte"]), "reach": reach}

    def decode(self, content: Content, codes: Tensor) -> Tensor:
        with _narrow():
            colour, fields = self.painter(content, codes)
        if (brush := Dials(codes)["brush"]).any():
            colour = self.painter.brushed(colour, content["strokes"] * brush)
        return torch.cat([colour, fields, content["silhouette"]], 1)

    def encode_style(self, images: Tensor) -> Tensor:
        return self.matcher.code(images)

    def style_code(self, style: str | int) -> Tensor:
        if isinstance(style, str):
            return self.codes[self.styles.index(style), None]
        return seed_code(self.codes[: self.config.media].cpu(), style)[None].to(self.device)

    def control(
        self, content: Content, noise: float = 0.0, seed: int = 0, features: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        landmarks = content["landmarks"]
        normal = torch.randn(NOISE, generator=seeded(seed, "warp")).clamp(-NOISE_LIMIT, NOISE_LIMIT)
        jolt = _NOISE_SCALE * noise * normal
        if features is None:
            features = landmarks.new_zeros(len(landmarks), len(FEATURES))
        jolt = jolt.to(landmarks).expand(len(landmarks), -1)
        return self.controller(landmarks, content["reach"], jolt, features)

    def extent(self, places: Tensor, in_photo: Tensor) -> Tensor:
        return bust.extent(places, in_photo)

    def rim(self, content: Content, extent: Callable[[Tensor], Tensor]) -> Tensor:
        return bust.rim(content["matte"], extent)

    def medium(self, codes: Tensor, size: int, rows: range) -> tuple[Finish, Tensor | None]:
        medium = Medium(codes, textures_of(size, rows.start, rows.stop, codes.device))
        return medium.finish, medium.backdrop()


def _narrow() -> torch.autocast:
    """Convolutions in bfloat16, as they were trained, on a CPU that has instructions for it."""
    return torch.autocast("cpu", enabled=torch.cpu.get_capabilities().get("avx512_bf16", False))


def enlarged(maps: Tensor) -> Tensor:
    """The reader's maps at the sketcher's resolution."""
    return F.interpolate(maps.contiguous(), FRAME.size // 2, mode="bilinear")


def levelled(photos: Tensor) -> Tensor:
    """Brighten crops with nothing light in them. Judging by the face would lighten dark skin."""
    sampled = photos[..., ::4, ::4].amax(1).flatten(1)
    white = sampled.topk(sampled.shape[1] // _BRIGHTEST_ONE_IN).values[:, -1] / 2 + 0.5
    gain = ((0.98 - 0.225 * white) / white.clamp_min(0.12)).clamp_min(1).view(-1, 1, 1, 1)
    return photos.mul(gain).add_(gain - 1).clamp_max_(1)
