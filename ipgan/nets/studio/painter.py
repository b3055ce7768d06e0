"""The studio's full-resolution encoder and its style-conditioned decoder.

Both are convolutional with no normalisation, so they train on small patches and run on the crop.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...warp import pixel_grid, sample
from .reader import doubled
from .styles import PAINT

STROKES, BRUSH_SIZE = 4, 256
_BRUSH_COLOUR = (0.105, 0.095, 0.065)


def cheek_mean(images: Tensor, maps: Tensor) -> Tensor:
    """The mean of `images` over the cheeks, [B, C, 1, 1]: the person's own skin."""
    u, v = maps[:, 6:7], maps[:, 7:8]
    weights = torch.exp(-(((u.abs() - 0.17) / 0.08) ** 2) - ((v - 0.105) / 0.05) ** 2)
    weights = weights * (3 * maps[:, 1:2]).sigmoid() + 1e-8
    small = F.adaptive_avg_pool2d(images, maps.shape[-1])
    return (small * weights).sum((2, 3), keepdim=True) / weights.sum((2, 3), keepdim=True)


def complexion(photos: Tensor, maps: Tensor) -> Tensor:
    """The skin's RGB, and the gain that gives the face a usual contrast, [B, 4, 1, 1]."""
    small = F.adaptive_avg_pool2d(photos, maps.shape[-1])
    skin = cheek_mean(small, maps)
    logs = _logs(small, skin)
    relief = (logs - F.avg_pool2d(logs, 7, 1, 3)).abs().clamp_max(0.11)
    within = maps[:, 1:2].clamp(0, 1) + 1e-6
    contrast = (relief * within).sum((2, 3), keepdim=True) / within.sum((2, 3), keepdim=True)
    return torch.cat([skin, (0.058 / (contrast + 1e-3)).pow(1.2).clamp(0.9, 2.2)], 1)


def _logs(photos: Tensor, skin: Tensor) -> Tensor:
    """Log brightness relative to the skin's."""
    level = skin.mean(1, keepdim=True) + 1.1
    return (((photos.mean(1, keepdim=True) + 1.1) / level + 0.25) / 1.25).log()


def _grain(light: Tensor) -> Tensor:
    """Which way edges run around each pixel, as a doubled angle. Convolutions learn this slowly."""
    dy, dx = torch.gradient(light, dim=(2, 3))
    tensor = F.avg_pool2d(torch.cat([dx * dx - dy * dy, 2 * dx * dy, dx * dx + dy * dy], 1), 2)
    tensor = F.avg_pool2d(tensor, 5, 1, 2)
    return doubled(tensor[:, :2] / (tensor[:, 2:] + 1e-5))


def _conv(before: int, after: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(before, after, 3, stride, dilation, dilation)
    nn.init.kaiming_normal_(conv.weight, a=0.7)
    return nn.Sequential(conv, nn.LeakyReLU(0.1, inplace=True))


class Sketcher(nn.Module):
    """A U-Net at half resolution, which sees every pixel through a pixel-unshuffle."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.atlas = nn.Parameter(0.1 * torch.randn(1, 3, 40, 40))
        """What belongs at each place on a face, looked up by the reader's (u, v)."""
        self.stem = nn.Sequential(_conv(32, 32), _conv(32, 32))
        self.down = nn.Sequential(_conv(32, 48, 2), _conv(48, 48))
        self.deep = nn.Sequential(
            _conv(48, 64, 2), _conv(64, 64, 1, 2), _conv(64, 64, 1, 4), nn.Conv2d(64, 48, 1)
        )
        self.up = nn.Sequential(_conv(48, 48), nn.Conv2d(48, 32, 1))
        self.mix = _conv(32, 32)
        self.out = nn.Conv2d(32, width, 3, padding=1)
        self.matte = nn.Conv2d(32, 1, 1)

    def forward(self, photos: Tensor, maps: Tensor, look: Tensor) -> dict[str, Tensor]:
        """Encode `photos`, given the reader's `maps` at half their size, and their `complexion`."""
        skin, gain = look.split([3, 1], 1)
        logs = _logs(photos, skin)
        relative = F.avg_pool2d(logs, 2)
        around = doubled(F.avg_pool2d(relative, 3, 1, 1, count_include_pad=False))
        base = F.avg_pool2d(photos, 2)
        atlas = self.atlas.expand(len(maps), -1, -1, -1)
        matte = maps[:, :1].clamp(-6, 6)
        parts = [
            F.pixel_unshuffle(6 * gain * (logs - around), 2),
            F.pixel_unshuffle(photos[:, 1:2], 2),
            base,
            4 * (base - skin).diff(dim=1),
            2 * relative,
            _grain(relative),
            torch.cat([skin, gain - 1.2], 1).expand(-1, -1, *base.shape[2:]),
            matte / 4,
            maps[:, 1:6].clamp(-1, 1),
            (6 * maps[:, [2, 4, 5]]).tanh(),
            sample(atlas, (maps[:, 6:] * 1.4).permute(0, 2, 3, 1)) * 4,
        ]
        fine = self.stem(torch.cat(parts, 1).contiguous(memory_format=torch.channels_last))
        coarse = self.down(fine)
        fine = fine + doubled(self.up(coarse + doubled(self.deep(coarse))))
        fine = fine + self.mix(fine)
        return {"sketch": self.out(fine), "base": base, "matte": matte + 3 * self.matte(fine)}


class Painter(nn.Module):
    """Mixes the sketch into colour, lines and shade, as the style's dials direct."""

    brushes: Tensor
    """Tiles of strokes, one a direction: lightness, and the (x, y) way to where each began."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("brushes", torch.zeros(STROKES, 3, BRUSH_SIZE, BRUSH_SIZE))
        self.modulation = nn.Sequential(
            nn.Linear(len(PAINT), 96), nn.GELU(), nn.Linear(96, 5 * width)
        )
        self.layers = nn.ModuleList(nn.Conv2d(width, width, 1) for _ in range(2))
        self.out = nn.Conv2d(width, 5 * 4 + STROKES, 3, padding=1)
        self.out.weight.data *= 0.2

    def forward(self, sketch: Tensor, base: Tensor, codes: Tensor) -> tuple[Tensor, Tensor]:
        """The five layers at full size, and each brush's weight at half size."""
        gains = self.modulation(codes[:, : len(PAINT)] * 2 - 1)[:, None, None].chunk(5, 3)
        # Repeated along a row, the gains broadcast in long runs of memory, which is much faster.
        gains = [gain.repeat(1, 1, sketch.shape[3], 1).permute(0, 3, 1, 2) for gain in gains]
        hidden = sketch
        for index, layer in enumerate(self.layers):
            modulated = torch.addcmul(gains[2 * index], hidden, 1 + gains[2 * index + 1])
            hidden = layer(modulated.relu_()).add_(sketch)
        packed = self.out(hidden.mul_(1 + gains[4])).float().contiguous()
        layers = F.pixel_shuffle(packed[:, :-STROKES], 2)
        mono = codes[:, PAINT.index("mono"), None, None, None]
        layers[:, :3] += doubled(torch.lerp(base.contiguous(), base.new_tensor(0.8), mono))
        layers[:, 3] *= 3
        return layers, packed[:, -STROKES:]

    def brushed(self, layers: Tensor, weights: Tensor) -> Tensor:
        """`layers` with their colour dragged into strokes, by the brushes that `weights` favour."""
        size = layers.shape[-1]
        weights = weights.relu() + 1e-4
        favoured = weights**4
        weights = doubled(favoured * weights.sum(1, keepdim=True) / favoured.sum(1, keepdim=True))
        marks = weights.new_zeros(len(layers), 3, size, size)
        for weight, brush in zip(weights.split(1, 1), self.brushes, strict=True):
            marks.addcmul_(weight, brush.repeat(1, 2, 2)[:, :size, :size])
        grid = pixel_grid(size, size, layers.device) + marks[:, 1:].permute(0, 2, 3, 1) * (2 / size)
        colour = sample(layers[:, :3], grid)
        depth = (1 - 0.5 * colour * colour) * layers.new_tensor(_BRUSH_COLOUR).view(3, 1, 1)
        return torch.cat([torch.addcmul(colour, marks[:, :1], depth), layers[:, 3:]], 1)
