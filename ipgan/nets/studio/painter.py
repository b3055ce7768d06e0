"""The studio's full-resolution encoder and its style-conditioned decoder.

Both are convolutional with no normalisation, so they train on small patches and run on the crop.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...geometry.spline import pixel_grid, sample
from ..base import Content
from ..pooling import average_pool
from .reader import FACE, MAPS, MATTE, REGIONS, UV, doubled, halved
from .styles import PAINT, Dials

STROKES, BRUSH_SIZE = 4, 256
_BAND = 64
"""The painter works on this many rows at a time, which stay in the CPU's cache."""
_BRUSH_COLOUR = (0.105, 0.095, 0.065)
_CHEEK_U, _CHEEK_V = 0.17, 0.105
_USUAL_CONTRAST = 0.058
"""A face's mean departure from its local log brightness."""
_SHARP_REGIONS = [MAPS.index(name) for name in ("eyes", "lips", "mouth")]
"""The sketcher is also given these with a hard edge."""
_PACKED_FIELDS = 3 * 4


def cheek_mean(images: Tensor, maps: Tensor) -> Tensor:
    """The mean of `images` over the cheeks, [B, C, 1, 1]: the person's own skin."""
    u, v = maps[:, UV].split(1, 1)
    weights = torch.exp(-(((u.abs() - _CHEEK_U) / 0.08) ** 2) - ((v - _CHEEK_V) / 0.05) ** 2)
    weights = weights * (3 * maps[:, FACE]).sigmoid() + 1e-8
    small = average_pool(images, maps.shape[-1])
    return (small * weights).sum((2, 3), keepdim=True) / weights.sum((2, 3), keepdim=True)


def complexion(photos: Tensor, maps: Tensor) -> Tensor:
    """The skin's RGB, and the gain that gives the face a usual contrast, [B, 4, 1, 1]."""
    small = average_pool(photos, maps.shape[-1])
    skin = cheek_mean(small, maps)
    logs = _logs(small, skin)
    relief = (logs - F.avg_pool2d(logs, 7, 1, 3)).abs().clamp_max(0.11)
    within = maps[:, FACE].clamp(0, 1) + 1e-6
    contrast = (relief * within).sum((2, 3), keepdim=True) / within.sum((2, 3), keepdim=True)
    return torch.cat([skin, (_USUAL_CONTRAST / (contrast + 1e-3)).pow(1.2).clamp(0.9, 2.2)], 1)


def _logs(photos: Tensor, skin: Tensor) -> Tensor:
    """Log brightness relative to the skin's."""
    level = skin.mean(1, keepdim=True) + 1.1
    return photos.mean(1, keepdim=True).add_(1.1).mul_(0.8 / level).add_(0.2).log()


def _grain(light: Tensor) -> Tensor:
    """Which way edges run around each pixel, as a doubled angle. Convolutions learn this slowly."""
    dy, dx = torch.gradient(light, dim=(2, 3))
    tensor = halved(torch.cat([dx * dx - dy * dy, 2 * dx * dy, dx * dx + dy * dy], 1))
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
        self.guides = nn.Conv2d(32, 1 + STROKES, 1)
        """A correction to the matte, and how much each brush is wanted."""

    def forward(self, photos: Tensor, maps: Tensor, look: Tensor) -> Content:
        """Encode `photos`, given the reader's `maps` at half their size, and their `complexion`."""
        skin, gain = look.split([3, 1], 1)
        logs = _logs(photos, skin)
        relative = halved(logs)
        around = doubled(F.avg_pool2d(relative, 3, 1, 1, count_include_pad=False))
        base = halved(photos)
        atlas = self.atlas.expand(len(maps), -1, -1, -1)
        matte = maps[:, MATTE].clamp(-6, 6)
        parts = [
            F.pixel_unshuffle((logs - around).mul_(6 * gain), 2),
            F.pixel_unshuffle(photos[:, 1:2], 2),
            base,
            4 * (base - skin).diff(dim=1),
            2 * relative,
            _grain(relative),
            torch.cat([skin, gain - 1.2], 1).expand(-1, -1, *base.shape[2:]),
            matte / 4,
            maps[:, REGIONS].clamp(-1, 1),
            (6 * maps[:, _SHARP_REGIONS]).tanh(),
            sample(atlas, (maps[:, UV] * 1.4).permute(0, 2, 3, 1)) * 4,
        ]
        fine = self.stem(torch.cat(parts, 1).contiguous(memory_format=torch.channels_last))
        coarse = self.down(fine)
        fine = doubled(self.up(doubled(self.deep(coarse)).add_(coarse))).add_(fine)
        fine = fine + self.mix(fine)
        correction, strokes = self.guides(fine).float().contiguous().split([1, STROKES], 1)
        return {
            "sketch": self.out(fine),
            "base": base,
            "matte": matte + 3 * correction,
            "strokes": strokes,
            # A black-and-white photo is painted with no tint.
            "coloured": (40 * skin.diff(dim=1).abs().sum(1, keepdim=True)).clamp_max(1),
        }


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
        # Lightness, lines and shade for each of four pixels, and one hue for them all.
        self.out = nn.Conv2d(width, _PACKED_FIELDS + 2, 3, padding=1)
        self.out.weight.data *= 0.2

    def forward(self, content: Content, codes: Tensor) -> tuple[Tensor, Tensor]:
        """The colour [B, 3, S, S], and the line and shade fields [B, 2, S, S]."""
        sketch = content["sketch"]
        gains = self.modulation(codes[:, : len(PAINT)] * 2 - 1).to(sketch)
        gains = gains[:, None, None].chunk(5, 3)
        # Repeated along a row, the gains broadcast in long runs of memory, which is much faster.
        gains = [gain.repeat(1, 1, sketch.shape[3], 1).permute(0, 3, 1, 2) for gain in gains]
        bands = []
        for top in range(0, sketch.shape[2], _BAND):
            above = min(top, 1)
            hidden = band = sketch[:, :, top - above : top + _BAND + 1]
            for index, layer in enumerate(self.layers):
                hidden = torch.addcmul(gains[2 * index], hidden, 1 + gains[2 * index + 1]).relu_()
                hidden = layer(hidden).add_(band)
            bands.append(self.out(hidden.mul_(1 + gains[4]))[:, :, above : above + _BAND])
        packed = torch.cat(bands, 2).float()
        fields = packed[:, :_PACKED_FIELDS].unflatten(1, (3, 2, 2)).permute(0, 1, 4, 2, 5, 3)
        fields = fields.flatten(4).flatten(2, 3)
        fields[:, 1] *= 3
        red, blue = (packed[:, _PACKED_FIELDS:].contiguous() * content["coloured"]).split(1, 1)
        tinted = torch.cat([red, -red - blue, blue], 1).add_(content["base"])
        plain = torch.lerp(tinted, tinted.new_tensor(0.8), Dials(codes)["mono"])
        return doubled(plain).add_(fields[:, :1]), fields[:, 1:]

    def brushed(self, colour: Tensor, weights: Tensor) -> Tensor:
        """`colour` dragged into strokes, by the brushes that `weights` favour at half its size."""
        height, width = colour.shape[-2:]
        weights = weights.relu() + 1e-4
        favoured = weights.square().square()
        weights = doubled(favoured * (weights.sum(1, keepdim=True) / favoured.sum(1, keepdim=True)))
        marks = weights.new_zeros(len(colour), 3, height, width)
        for weight, brush in zip(weights.split(1, 1), self.brushes, strict=True):
            marks.addcmul_(weight, brush.repeat(1, 2, 2)[:, :height, :width])
        steps = marks[:, 1:].permute(0, 2, 3, 1) * marks.new_tensor([2 / width, 2 / height])
        grid = pixel_grid(height, width, colour.device) + steps
        colour = sample(colour, grid)
        depth = colour.square().sub_(2).mul_(colour.new_tensor(_BRUSH_COLOUR).view(3, 1, 1) / -2)
        return depth.mul_(marks[:, :1]).add_(colour)
