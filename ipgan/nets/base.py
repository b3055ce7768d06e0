"""The interface that every preset offers to the pipeline and the trainer."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from ..geometry.alignment import Frame

Content = dict[str, Tensor]
"""What the encoder found in a batch of crops. The keys belong to the preset."""

Finish = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
"""Turns warped layers [B, C, H, W] and `inside` [B, 1, H, W] (how far within the usable part of
the photo each pixel lies, in crop units) into the figure's RGB and its opacity in [0, 1]."""

_ROUNDED_SQUARE = 5
"""The order of a norm whose unit ball is the crop, less its corners."""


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

    @property
    def styles(self) -> tuple[str, ...]:
        """The named styles; the first is the default."""
        return ()

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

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

        `noise` in [0, 1] perturbs the controller's input, from `seed`. `features` [B, 5] turns
        `settings.FEATURES` down or up; a preset whose points have no fixed meaning raises
        `IpganError` unless they are all zero.
        """

    def extent(self, places: Tensor, in_photo: Tensor) -> Tensor:
        """How far each of `places` [..., 2] lies within what can be drawn; negative outside it.

        `in_photo` [...] is how far each lies within the photo. All are in crop units, on the CPU.
        """
        return 1 - places.norm(_ROUNDED_SQUARE, dim=-1)

    def rim(self, content: Content, extent: Callable[[Tensor], Tensor]) -> Tensor:
        """Places [N, 2] on the CPU that must stay in the picture, besides the points in `head`.

        `extent` gives `Model.extent` of any places in this one crop.
        """
        return torch.zeros(0, 2)

    def medium(self, codes: Tensor, size: int, rows: range) -> tuple[Finish, Tensor | None]:
        """The finish and the style's backdrop, for `rows` of a picture of `size` pixels.

        A preset with no matte paints the whole frame, and so has no backdrop.
        """
        return lambda layers, _inside: (layers[:, :3], torch.ones_like(layers[:, :1])), None
