"""The deformable generator and style encoder of the WarpGAN paper (section 3.1, appendix A)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..errors import IpganError
from ..settings import quote
from . import blocks, controllers
from .base import Content
from .paper_base import PaperModel

CONTROLLERS: dict[str, Callable[[int, WarpganConfig], controllers.Controller]] = {
    "points": lambda inputs, c: controllers.PointController(inputs, c.hidden, c.points),
    "projective": lambda inputs, c: controllers.ProjectiveController(inputs, c.hidden),
    "dense": lambda inputs, c: controllers.DenseController(inputs, c.hidden),
    "landmarks": lambda inputs, c: controllers.LandmarkController(inputs, c.hidden),
    "none": lambda _inputs, _c: controllers.StillController(),
}


@dataclass(frozen=True)
class WarpganConfig:
    size: int = 256
    width: int = 64
    blocks: int = 3
    style_dim: int = 8
    points: int = 16
    hidden: int = 128
    warp: str = "points"
    """A key of `CONTROLLERS`."""
    texture: bool = True
    """False leaves the photo unpainted, for the warp-only ablation."""

    def __post_init__(self) -> None:
        blocks.check_positive(**{k: v for k, v in vars(self).items() if type(v) is int})
        blocks.check_size(self.size, 16)
        if self.warp not in CONTROLLERS:
            raise IpganError(f"warp must be {', '.join(CONTROLLERS)}, not {quote(self.warp)}.")
        if self.warp == "none" and not self.texture:
            raise IpganError("A generator needs a warp, a texture, or both.")


def _conv(source: int, target: int, kernel: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(source, target, kernel, stride, (kernel - 1) // 2, padding_mode="reflect")


def _stem(width: int, norm: type[blocks.Norm]) -> list[nn.Module]:
    """c7s1-64, d128, d256."""
    convs = [_conv(3, width, 7), _conv(width, 2 * width, 4, 2), _conv(2 * width, 4 * width, 4, 2)]
    return [layer for conv in convs for layer in (conv, norm(conv.out_channels), nn.ReLU())]


class _SharedAdaIN(blocks.Norm):
    """AdaIN whose style is γ and β themselves: the decoder computes one pair for all layers."""

    def forward(self, x: Tensor, style: Tensor | None = None) -> Tensor:
        gamma, beta = style[..., None, None].chunk(2, 1)  # type: ignore[index]
        return torch.addcmul(beta, gamma, blocks.instance_norm(x))


class _Residual(nn.Module):
    """R256: MUNIT's block, which normalises after each convolution."""

    def __init__(self, channels: int, norm: type[blocks.Norm]) -> None:
        super().__init__()
        self.conv1, self.norm1 = _conv(channels, channels, 3), norm(channels)
        self.conv2, self.norm2 = _conv(channels, channels, 3), norm(channels)

    def forward(self, x: Tensor, style: Tensor | None = None) -> Tensor:
        return x + self.norm2(self.conv2(self.norm1(self.conv1(x), style).relu()), style)


class _Decoder(nn.Module):
    """R: R256 × 3, u128, u64, c7s1-3."""

    def __init__(self, config: WarpganConfig) -> None:
        super().__init__()
        width, hidden = config.width, config.hidden
        self.style = nn.Sequential()
        for inputs in (config.style_dim, hidden):
            self.style.extend([nn.Linear(inputs, hidden), nn.LayerNorm(hidden), nn.ReLU()])
        self.style.append(nn.Linear(hidden, 2 * 4 * width))
        self.blocks = nn.ModuleList(
            _Residual(4 * width, _SharedAdaIN) for _ in range(config.blocks)
        )
        self.up = nn.Sequential()
        for target in (2 * width, width):
            grow = [nn.Upsample(scale_factor=2.0), _conv(2 * target, target, 5)]
            self.up.extend([*grow, nn.GroupNorm(1, target), nn.ReLU()])
        self.to_rgb = _conv(width, 3, 7)

    def forward(self, x: Tensor, codes: Tensor) -> Tensor:
        style = self.style(codes)
        for block in self.blocks:
            x = block(x, style)
        return self.to_rgb(self.up(x)).tanh()


class Warpgan(PaperModel):
    preset = "warpgan"
    config_type = WarpganConfig

    def __init__(self, config: WarpganConfig) -> None:
        super().__init__(config)
        channels = 4 * config.width
        self.encoder = nn.Sequential(
            *_stem(config.width, blocks.InstanceNorm),
            *(_Residual(channels, blocks.InstanceNorm) for _ in range(config.blocks)),
        )
        self.style_encoder = nn.Sequential(
            *_stem(config.width, blocks.Norm),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(channels, config.style_dim),
        )
        self.decoder = _Decoder(config)
        blocks.he_init(self)
        nn.init.zeros_(self.decoder.to_rgb.weight)
        self.controller = CONTROLLERS[config.warp](channels * (config.size // 4) ** 2, config)

    def encode(self, photos: Tensor) -> Content:
        return {"maps": self.encoder(photos), "photos": photos}

    def decode(self, content: Content, codes: Tensor) -> Tensor:
        return self.decoder(content["maps"], codes) if self.config.texture else content["photos"]

    def encode_style(self, images: Tensor) -> Tensor:
        return self.style_encoder(images)
