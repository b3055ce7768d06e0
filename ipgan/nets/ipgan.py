"""The generator, style encoder and warp controller of the IPGAN paper (section 3.2)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn

from . import blocks
from .base import Content
from .blocks import AdaIN, AdaLIN, InstanceNorm, ResidualBlock
from .controllers import PointController
from .paper_base import PaperModel


@dataclass(frozen=True)
class IpganConfig:
    size: int = 256
    width: int = 64
    max_width: int = 512
    depth: int = 4
    """The number of down-sampling blocks, and of up-sampling blocks."""
    style_dim: int = 128
    points: int = 16
    hidden: int = 128
    reflect: bool = False
    """Pad the generator by reflection. Zeros, as in StarGAN-v2, mark the border of small crops."""
    reverse: bool = False
    """Translate caricatures to photos."""

    def __post_init__(self) -> None:
        blocks.check_positive(**{k: v for k, v in vars(self).items() if type(v) is int})
        blocks.check_size(self.size, max(16, 4 << min(self.depth, 9)))


class Ipgan(PaperModel):
    preset = "ipgan"
    config_type = IpganConfig

    style_mean: Tensor
    style_spread: Tensor

    def __init__(self, config: IpganConfig) -> None:
        super().__init__(config)
        widths = blocks.doubling(config.width, config.max_width, config.depth)
        self.channels, self.side = widths[-1], config.size >> config.depth
        adalin, adain = (partial(norm, style_dim=config.style_dim) for norm in (AdaLIN, AdaIN))
        self.encoder = nn.Sequential(
            nn.Conv2d(3, widths[0], 3, padding=1),
            *(ResidualBlock(a, b, InstanceNorm, 0.5) for a, b in pairwise(widths)),
            *(ResidualBlock(self.channels, self.channels, InstanceNorm) for _ in range(2)),
        )
        self.middle = nn.ModuleList(
            ResidualBlock(self.channels, self.channels, adalin) for _ in range(2)
        )
        self.up = nn.ModuleList(ResidualBlock(a, b, adain, 2) for a, b in pairwise(widths[::-1]))
        self.to_rgb = nn.Sequential(
            InstanceNorm(widths[0]), nn.LeakyReLU(blocks.SLOPE), nn.Conv2d(widths[0], 3, 1)
        )
        blocks.he_init(self)
        # At He's scale the picture starts with too much contrast, and the generator learns to
        # lose it through a blot that dominates the last normalisation, which the warp then hides.
        nn.init.normal_(self.to_rgb[-1].weight, std=0.05 / widths[0] ** 0.5)  # type: ignore[arg-type]
        for layer in self.modules():
            if config.reflect and isinstance(layer, nn.Conv2d) and layer.kernel_size != (1, 1):
                layer.padding_mode = "reflect"
        self.style_encoder = blocks.summariser(
            config.size, config.width, config.max_width, config.style_dim
        )
        self.controller = PointController(
            self.channels * self.side**2, config.hidden, config.points
        )
        self.register_buffer("style_mean", torch.zeros(config.style_dim))
        self.register_buffer("style_spread", torch.eye(config.style_dim))

    def encode(self, photos: Tensor) -> Content:
        return {"maps": self.encoder(photos), "photos": photos}

    def render(self, content: Content, codes: Tensor) -> tuple[Tensor, Tensor]:
        """G(p, s), and the output of the last intermediate block, which Φ reads."""
        x = content["maps"]
        for block in self.middle:
            x = block(x, codes)
        middle = x
        for block in self.up:
            x = block(x, codes)
        return self.to_rgb(x), middle

    def decode(self, content: Content, codes: Tensor) -> Tensor:
        return self.render(content, codes)[0]

    def encode_style(self, images: Tensor) -> Tensor:
        return self.style_encoder(images)

    def style_code(self, style: str | int) -> Tensor:
        """Training sees only the codes of real drawings, so N(0, 1) is mapped onto those."""
        return self.style_mean + super().style_code(style) @ self.style_spread

    @torch.no_grad()
    def fit_styles(self, codes: Tensor) -> None:
        """Make seeds follow the Gaussian that has the mean and covariance of `codes` [N, D]."""
        codes = codes.cpu().double()
        _, spreads, axes = torch.linalg.svd(codes - codes.mean(0), full_matrices=False)
        # The symmetric root is unique, so a seed keeps its look from checkpoint to checkpoint.
        self.style_spread.copy_((axes.T * spreads @ axes / len(codes) ** 0.5).float())
        self.style_mean.copy_(codes.mean(0).float())
