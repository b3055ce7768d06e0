"""The interface that every preset offers to the pipeline and the trainer."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import torch
from torch import Tensor, nn

from ..errors import IpganError
from ..geometry.alignment import Alignment, Frame
from ..vector.curves import Carry, Curve
from .figures import Figure, Outfit, Stance

if TYPE_CHECKING:
    from ..faces import Face
    from ..images import Photo
    from ..vector.canvas import Canvas

Content = dict[str, Any]
"""What the encoder found in a batch of crops. The keys belong to the preset."""

Finish = Callable[[Tensor, "Canvas | None"], tuple[Tensor, Tensor]]
"""Turns warped layers [1, C, H, W] and the model's marks into the figure's RGB, and its opacity
in [0, 1]."""


def seeded(seed: int, purpose: str) -> torch.Generator:
    """A CPU generator for any integer, however large or negative; `purpose` parts the streams."""
    digest = hashlib.sha256(f"{purpose}:{seed:x}".encode()).digest()
    return torch.Generator().manual_seed(int.from_bytes(digest[:7], "big"))


class Model(nn.Module, ABC):
    """An encoder, a style-conditioned decoder, a style encoder and a warp controller.

    Images are [B, 3, S, S] in [-1, 1], cut to `frame`. Points are [B, K, 2] as (x, y) in [-1, 1].
    """

    preset: ClassVar[str]
    config_type: ClassVar[type[Any]]
    """A frozen dataclass of JSON values with a default for each; the constructor takes one."""

    config: Any
    frame: Frame
    head: slice | None = None
    """The control points that must stay in the picture, if they have fixed meanings."""
    named_points: ClassVar[dict[str, int]] = {}
    """The control points on the face by name, such as "chin", if they have fixed meanings."""

    @property
    def styles(self) -> tuple[str, ...]:
        """The named styles; the first is the default."""
        return ()

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def view(self) -> float:
        """How many crop units its images and layers span each way. Points stay in crop units."""
        return 1.0

    def align(self, photo: Photo, face: Face) -> Alignment:
        """The crop of `face`."""
        return Alignment.fit(face.five, self.frame)

    def read(self, photos: Tensor) -> Content:
        """A quick first look at crops: as much as `rejects` needs."""
        return {}

    def rejects(self, content: Content) -> bool:
        """Whether one crop, read or encoded, holds no upright face, whatever the finder says."""
        return False

    @abstractmethod
    def encode(self, photos: Tensor) -> Content:
        """Everything that does not depend on the style."""

    def encode_cut(self, photo: Tensor, inside: Tensor) -> Content:
        """`encode` for one crop that may run off its photo, where `inside` [1, 1, h, w] < 0."""
        return self.encode(photo)

    @abstractmethod
    def decode(self, content: Content, codes: Tensor) -> Tensor:
        """Paint in the styles `codes` [B, D]: layers [B, C, S, S], the first three being RGB."""

    @abstractmethod
    def encode_style(self, images: Tensor) -> Tensor:
        """The style codes [B, D] of reference pictures."""

    @abstractmethod
    def style_code(self, style: str | int) -> Tensor:
        """The code [1, D] of any integer seed, or of a name in `styles`."""

    @abstractmethod
    def control(
        self, content: Content, noise: float = 0.0, seed: int = 0, features: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Control points and their displacements at α = 1.

        `noise` in [0, 1] perturbs the controller's input, from `seed`. `features` [B, F] turns
        `settings.FEATURES` down or up; a preset whose points have no fixed meaning raises
        `IpganError` unless they are all zero.
        """

    def rim(self, content: Content) -> Tensor:
        """Places [N, 2] on the CPU that must stay in the picture, besides the points in `head`."""
        return torch.zeros(0, 2)

    def stance(self, content: Content, body: str, build: str, carry: Carry, rest: Curve) -> Stance:
        """Where `body` stands, under a head that `carry` warps and whose control points `rest`."""
        raise IpganError(f"These weights ({self.preset}) cannot draw a body; use body=bust.")

    def figure(self, content: Content, outfit: Outfit, carry: Carry) -> Figure:
        """The measures of the person whom `carry` takes into the picture."""
        raise IpganError(f"These weights ({self.preset}) do not know where a head's parts are.")

    def marks(
        self,
        content: Content,
        code: Tensor,
        layers: Tensor,
        carry: Carry,
        handles: Curve | None,
        ears: float,
        outfit: Outfit,
    ) -> Canvas | None:
        """The curves drawn over one crop's `layers`, which `carry` takes into the picture.

        `handles` are the control points there. Without them, the photo's own body is kept.
        """
        return None

    def medium(
        self, content: Content, code: Tensor, size: int, rows: range
    ) -> tuple[Finish, Tensor | None]:
        """The finish and the style's backdrop, for `rows` of a picture of `size` pixels.

        A preset with no matte paints the whole frame, and so has no backdrop.
        """
        return lambda layers, _marks: (layers[:, :3], torch.ones_like(layers[:, :1])), None
