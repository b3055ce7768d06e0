"""The normalisations and blocks of the papers' networks. Maps are [B, C, H, W], styles [B, D]."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..errors import IpganError

SLOPE = 0.2


def check_size(size: int, smallest: int) -> None:
    if not smallest <= size <= 1024 or size & (size - 1):
        raise IpganError(f"size must be a power of two from {smallest} to 1024, not {size}.")


def check_positive(**values: int) -> None:
    for name, value in values.items():
        if value < 1:
            raise IpganError(f"{name} must be at least 1, not {value}.")


def doubling(width: int, max_width: int, times: int) -> list[int]:
    """The channels before and after each of `times` halvings of the map."""
    return [min(width << level, max_width) for level in range(times + 1)]


def he_init(network: nn.Module) -> None:
    initialise(network, partial(nn.init.kaiming_normal_, nonlinearity="relu"))


def initialise(network: nn.Module, fill: Callable[[Tensor], object]) -> None:
    """`fill` the weights of every convolution and linear layer, and zero their biases."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            fill(layer.weight)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)


def instance_norm(x: Tensor) -> Tensor:
    return F.group_norm(x, x.shape[1])


class Norm(nn.Module):
    """No normalisation. Subclasses choose how to standardise, then scale and shift each channel."""

    def __init__(self, channels: int) -> None:
        super().__init__()

    def forward(self, x: Tensor, style: Tensor | None = None) -> Tensor:
        return x


class InstanceNorm(Norm):
    """Standardises each channel, then scales and shifts it by learned constants."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels)
        self.norm = nn.GroupNorm(channels, channels)

    def forward(self, x: Tensor, style: Tensor | None = None) -> Tensor:
        return self.norm(x)


class AdaIN(Norm):
    """Standardises each channel, then scales it by 1 + γ(style) and shifts it by β(style).

    With `style_dim` 0, γ and β are learned constants.
    """

    def __init__(self, channels: int, style_dim: int) -> None:
        super().__init__(channels)
        self.affine = nn.Linear(style_dim, 2 * channels) if style_dim else None
        self.constant = None if style_dim else nn.Parameter(torch.zeros(1, 2 * channels))

    def standardise(self, x: Tensor) -> Tensor:
        return instance_norm(x)

    def forward(self, x: Tensor, style: Tensor | None = None) -> Tensor:
        both = self.constant if self.affine is None else self.affine(style)
        gamma, beta = both[..., None, None].chunk(2, 1)  # type: ignore[index]
        return torch.addcmul(beta, 1 + gamma, self.standardise(x))


class AdaLIN(AdaIN):
    """AdaIN over a blend, ρ for each channel, of instance and layer normalisation (U-GAT-IT)."""

    def __init__(self, channels: int, style_dim: int) -> None:
        super().__init__(channels, style_dim)
        self.rho = nn.Parameter(torch.full((channels, 1, 1), 0.9))

    def standardise(self, x: Tensor) -> Tensor:
        return self.rho * instance_norm(x) + (1 - self.rho) * F.group_norm(x, 1)


@torch.no_grad()
def clamp_blends(network: nn.Module) -> None:
    """Put each AdaLIN's ρ back in [0, 1]; call it after an optimiser's step."""
    for layer in network.modules():
        if isinstance(layer, AdaLIN):
            layer.rho.clamp_(0, 1)


def _same(x: Tensor) -> Tensor:
    return x


class ResidualBlock(nn.Module):
    """A pre-activation block that may halve (`scale` 0.5) or double (2) the map."""

    def __init__(
        self, source: int, target: int, norm: Callable[[int], Norm] = Norm, scale: float = 1
    ) -> None:
        super().__init__()
        self.grow = partial(F.interpolate, scale_factor=2.0) if scale > 1 else _same
        self.shrink = partial(F.avg_pool2d, kernel_size=2) if scale < 1 else _same
        middle = target if scale > 1 else source
        self.norm1, self.conv1 = norm(source), nn.Conv2d(source, middle, 3, padding=1)
        self.norm2, self.conv2 = norm(middle), nn.Conv2d(middle, target, 3, padding=1)
        self.skip = nn.Conv2d(source, target, 1, bias=False) if source != target else nn.Identity()

    def forward(self, x: Tensor, style: Tensor | None = None) -> Tensor:
        y = self.shrink(self.conv1(self.grow(F.leaky_relu(self.norm1(x, style), SLOPE))))
        y = self.conv2(F.leaky_relu(self.norm2(y, style), SLOPE))
        # A 1×1 convolution commutes with both resamplings, so it runs on the smaller map.
        return (self.grow(self.skip(self.shrink(x))) + y) / math.sqrt(2)


def summariser(
    size: int, width: int, max_width: int, outputs: int, norm: Callable[[int], Norm] = Norm
) -> nn.Sequential:
    """IPGAN's style encoder and discriminator: images of `size` to vectors [B, `outputs`].

    Blocks halve the map down to 4×4 (six of them at 256 px); `norm` follows the last.
    """
    widths = doubling(width, max_width, size.bit_length() - 3)
    network = nn.Sequential(
        nn.Conv2d(3, widths[0], 3, padding=1),
        *(ResidualBlock(source, target, scale=0.5) for source, target in pairwise(widths)),
        norm(widths[-1]),
        nn.LeakyReLU(SLOPE),
        nn.Conv2d(widths[-1], widths[-1], 4),
        nn.LeakyReLU(SLOPE),
        nn.Flatten(),
        nn.Linear(widths[-1], outputs),
    )
    he_init(network)
    return network
