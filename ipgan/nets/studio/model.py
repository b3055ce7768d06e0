"""The shipped model: a narrow IPGAN with skips, a matte, and layers that stay crisp at any size."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ...faces.mesh import find_mesh, head_alignment, rough_landmarks, window
from ...geometry.alignment import Alignment
from ...images import to_image
from ...settings import FEATURES
from ...vector.canvas import Canvas
from ...vector.curves import Carry, Curve, as_pairs
from ..base import Content, Finish, Model, seeded
from ..figures import Figure, Outfit, Stance
from .analysis.analyse import Analysis, analyse
from .analysis.guides import GUIDES
from .analysis.view import CELLS, View, resized
from .bodies.fitting import measured, stand
from .box import Box
from .controller import (
    EARS,
    HEAD,
    NAMED_POINTS,
    NOISE,
    NOISE_LIMIT,
    ON_FACE,
    STEERED,
    Controller,
    on_face,
    outline,
)
from .drawing.figure import draw_figure
from .drawing.underpainting import Underpainting
from .filters import ramp
from .lighting import keep_skin_tone, lit, on_cheeks
from .matcher import Matcher
from .matte import connected
from .medium import Medium
from .painter import Painter, Sketcher, complexion
from .palettes import restyled
from .parts import ATTRIBUTES, VIEW
from .reader import FACE, FRAME, MATTE, SIZE, Reader, doubled, guessed_parts, halved
from .retouch import NO_LINE, retouched
from .styles import DIALS, Dials, by_name, for_painter, personal, seed_code, span, with_extras
from .textures import textures_of

if TYPE_CHECKING:
    from ...faces import Face
    from ...images import Photo

_NOISE_SCALE = 0.8
"""The spread of the controller's noise at a setting of 1."""
_BRIGHTEST_ONE_IN = 200
"""A crop's white is the level that one pixel in this many reaches."""
_MOST_TILT = 0.22
"""A head keeps its tilt, up to about this many radians."""
_EAR_GROWTH, _EAR_MOVE = 0.4, 0.02
"""At `ears` = 1: the log of the factor on their size, and the move of the outline beside them."""
_RIM_LOWEST_Y = 0.3


@dataclass(frozen=True)
class StudioConfig:
    styles: tuple[str, ...] = ("plain",)
    media: int = 1
    """How many of `styles`, from the first, the seeds and the style encoder start from."""
    paint_width: int = 48
    control_width: int = 224
    view: float = VIEW
    """How many crop units the networks see each way from the middle."""
    part_width: int = 24
    """The width of the reader's parser. Without one, the parts are guessed from the matte."""
    posed: bool = True
    """Whether the controller is told the face's depths and age."""


class Studio(Model):
    preset = "studio"
    config_type = StudioConfig
    frame = FRAME
    head = slice(HEAD)
    named_points = NAMED_POINTS

    codes: Tensor

    def __init__(self, config: StudioConfig) -> None:
        super().__init__()
        self.config = config
        self.reader = Reader(config.view, config.part_width)
        self.sketcher = Sketcher(config.paint_width)
        self.painter = Painter(config.paint_width)
        self.controller = Controller(config.control_width, config.posed)
        self.matcher = Matcher(config.media)
        self.register_buffer("codes", torch.zeros(len(config.styles), len(DIALS)))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def styles(self) -> tuple[str, ...]:
        return tuple(self.config.styles)

    @property
    def view(self) -> float:
        return float(self.config.view)

    def align(self, photo: Photo, face: Face) -> Alignment:
        """Centred on the skull, so that the back of a turned head is in it."""
        landmarks = rough_landmarks(photo, face)
        crop = super().align(photo, face) if landmarks is None else head_alignment(landmarks)
        # The tilt is counted from the nearest edge of the photo, which may lie on its side.
        tilt = np.angle(crop.axis**4) / 4
        return Alignment(
            crop.centre, crop.axis * complex(np.exp(-1j * _MOST_TILT * np.tanh(tilt / _MOST_TILT)))
        )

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
            **(found if self.reader.parser else found | guessed_parts(maps)),
            "photo": photos,
            "maps": maps,
        }

    def rejects(self, content: Content) -> bool:
        return bool(content["face"] < 0)

    def encode(self, photos: Tensor) -> Content:
        return self.encode_cut(photos, photos.new_ones(len(photos), 1, 1, 1))

    def encode_cut(self, photo: Tensor, inside: Tensor) -> Content:
        found = self.read(photo)
        each = [self._analyse(photo[i], inside[i, 0], found, i) for i in range(len(photo))]
        landmarks, believed, photos, heads, guides = (
            torch.stack([getattr(one, name) for one in each]).to(photo.device)
            for name in ("landmarks", "believed", "photo", "head", "guides")
        )
        photos, maps = photos * 2 - 1, found["maps"]
        box = Box.around(heads)
        with _narrow():
            content = self.sketcher(
                box.of(photos), box.of(enlarged(maps)), complexion(photos, maps)
            )
        return {
            **content,
            "box": box,
            "plain": halved(photos),
            "face": found["face"],
            "subjects": [one.subject for one in each],
            "guides": box.of(guides).contiguous(),
            "landmarks": landmarks,
            "believed": believed,
            "reach": outline(landmarks, heads[:, None], self.view),
            "child": found["attributes"][:, [ATTRIBUTES.index("child")]].sigmoid(),
        }

    def _analyse(self, photo: Tensor, inside: Tensor, found: Content, index: int) -> Analysis:
        photo, view = photo.detach().cpu(), self.view
        landmarks, matte, parts, attributes = (
            found[name][index].detach().cpu()
            for name in ("landmarks", "maps", "parts", "attributes")
        )
        pixels = photo.shape[-1] / (2 * view)
        mesh, _ = find_mesh(to_image(photo), window((landmarks.numpy() + view) * pixels))
        mesh = mesh / pixels - torch.tensor([view, view, 0])
        return analyse(
            View(photo.contiguous() / 2 + 0.5, mesh, view),
            matte[MATTE][0].sigmoid(),
            parts.softmax(0),
            dict(zip(ATTRIBUTES, attributes.sigmoid().tolist(), strict=False)),
            ramp(resized(inside.cpu(), CELLS), 0.01, 0.05),
        )

    def decode(self, content: Content, codes: Tensor) -> Tensor:
        with _narrow():
            colour, fields = self.painter(content, for_painter(codes))
        dial, guides = Dials(codes), content["guides"]
        subjects = list(map(restyled, content["subjects"], map(by_name, codes)))
        layers = lit(retouched(colour, fields, guides, subjects, dial), guides, subjects, dial)
        usual = self.style_code(self.styles[0]).expand(len(codes), -1)
        if not codes.equal(usual):
            keep_skin_tone(layers, guides, self._cheeks(content, usual), dial)
        if dial["brush"].any():
            # Dabs of paint will cover skin and hair, but not a hat.
            strokes = content["strokes"] * dial["brush"] * guides[:, [list(GUIDES).index("hat")]]
            layers[:, :3] = self.painter.brushed(layers[:, :3], strokes)
        # Only the head is painted. Where the photo's own body is kept, it is just softened.
        whole = doubled(F.pad(content["plain"], (0, 0, 0, 0, 0, layers.shape[1] - 3)))
        whole[:, 3] = NO_LINE
        content["box"].of(whole).copy_(layers)
        return whole

    def _cheeks(self, content: Content, codes: Tensor) -> Tensor:
        """How light `codes` would paint the cheeks. One pixel in 16 is enough to tell."""
        few = {name: content[name][..., ::4, ::4] for name in ("sketch", "base", "guides")}
        with _narrow():
            colour, fields = self.painter(content | few, codes)
        layers = retouched(colour, fields, few["guides"], content["subjects"], Dials(codes))
        return on_cheeks(layers, few["guides"])

    def encode_style(self, images: Tensor) -> Tensor:
        return self.matcher.code(images)

    def style_code(self, style: str | int) -> Tensor:
        if isinstance(style, str):
            index = self.styles.index(style)
            return with_extras(self.codes[index, None], varied=index < self.config.media)
        code = seed_code(self.codes[: self.config.media].cpu(), style)
        return with_extras(code[None]).to(self.device)

    def control(
        self, content: Content, noise: float = 0.0, seed: int = 0, features: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        landmarks = content["landmarks"]
        normal = torch.randn(NOISE, generator=seeded(seed, "warp")).clamp(-NOISE_LIMIT, NOISE_LIMIT)
        jolt = (_NOISE_SCALE * noise * normal).to(landmarks).expand(len(landmarks), -1)
        if features is None:
            features = landmarks.new_zeros(len(landmarks), len(FEATURES))
        points, moves = self.controller(
            content["believed"], content["reach"], content["child"], jolt, features
        )
        points[:, : len(ON_FACE)] = on_face(landmarks)[..., :2]
        moves[:, EARS, 0] += features[:, [STEERED]] * moves.new_tensor([-_EAR_MOVE, _EAR_MOVE])
        return points, moves

    def rim(self, content: Content) -> Tensor:
        head = content["subjects"][0].geometry.head[::12]
        return torch.from_numpy(as_pairs(head[head.imag < _RIM_LOWEST_Y])).float()

    def stance(self, content: Content, body: str, build: str, carry: Carry, rest: Curve) -> Stance:
        return stand(content["subjects"][0], body, build, carry, rest)

    def figure(self, content: Content, outfit: Outfit, carry: Carry) -> Figure:
        return measured(content["subjects"][0], outfit, carry)

    def marks(
        self,
        content: Content,
        code: Tensor,
        layers: Tensor,
        carry: Carry,
        handles: Curve | None,
        ears: float,
        outfit: Outfit,
    ) -> Canvas:
        dials, subject = by_name(code[0]), content["subjects"][0]
        under = Underpainting(
            layers[0], content["guides"][0], content["box"], self.view, subject, carry
        )
        ink = code[0, span("pen")].cpu().double().numpy()
        return draw_figure(
            restyled(subject, dials), dials, ink, under, handles, np.exp(_EAR_GROWTH * ears), outfit
        )

    def medium(
        self, content: Content, code: Tensor, size: int, rows: range
    ) -> tuple[Finish, Tensor | None]:
        subject = content["subjects"][0]
        code = personal(code, subject)
        medium = Medium(code, textures_of(size, rows.start, rows.stop, code.device), subject)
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
