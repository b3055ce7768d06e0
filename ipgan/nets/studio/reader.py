"""The first half of the studio's encoder: where the person and their features are."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...geometry.alignment import Frame
from ...geometry.spline import pixel_grid
from .parts import ATTRIBUTES, PARTS

FRAME = Frame.of_papers().widened(512, 1.27, 0.06)
SIZE = 224
LANDMARKS = 68
MAPS = ("matte", "face", "eyes", "brows", "lips", "mouth", "u", "v")
"""The matte is a logit. The regions are signed distances, positive inside, in units of `REACH`
and clipped to ±1. (u, v) is the matching place on an average frontal face, in crop units."""
REACH = 1 / 16


def channels(first: str, last: str | None = None) -> slice:
    """Where one of `MAPS`, or a run of them, lies in the reader's output."""
    return slice(MAPS.index(first), MAPS.index(last or first) + 1)


MATTE, FACE = channels("matte"), channels("face")
REGIONS, UV = channels("face", "mouth"), channels("u", "v")
REGION_COUNT = len(MAPS[REGIONS])

_DEEP, _MIDDLE, _FINE = 96, 40, 16
"""The decoder's widths at 1/8, 1/4 and 1/2 of the size."""
_MATTE_GAIN, _PARTS_GAIN, _UV_GAIN = 3, 2, 0.2
"""Factors on the last layers, so that each works at about unit size."""


class _Residual(nn.Module):
    """ResNet's basic block, with the parameter names of the published weights."""

    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        stride = after // before
        self.conv1 = nn.Conv2d(before, after, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(after)
        self.conv2 = nn.Conv2d(after, after, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(after)
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.append(nn.Conv2d(before, after, 1, stride, bias=False))
            self.downsample.append(nn.BatchNorm2d(after))

    def forward(self, x: Tensor) -> Tensor:
        y = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu_()))
        return y.add_(self.downsample(x)).relu_()


class Trunk(nn.Module):
    """ResNet-18 up to its third stage. Importing torchvision's would add a second to start-up."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.layer1 = nn.Sequential(_Residual(64, 64), _Residual(64, 64))
        self.layer2 = nn.Sequential(_Residual(64, 128), _Residual(128, 128))
        self.layer3 = nn.Sequential(_Residual(128, 256), _Residual(256, 256))

    def forward(self, images: Tensor) -> list[Tensor]:
        """Features at 1/2, 1/4, 1/8 and 1/16 of the size."""
        half = self.bn1(self.conv1(images * 2.2 + 0.22)).relu_()  # ImageNet's mean and spread
        quarter = self.layer1(F.max_pool2d(half, 3, 2, 1))
        eighth = self.layer2(quarter)
        return [half, quarter, eighth, self.layer3(eighth)]


def _unit(before: int, after: int, kernel: int = 3, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(before, after, kernel, 1, dilation * (kernel // 2), dilation, bias=False),
        nn.BatchNorm2d(after),
        nn.ReLU(inplace=True),
    )


def guessed_parts(maps: Tensor) -> dict[str, Tensor]:
    """What stands in for a `Parser`'s output: hair around the face, and clothes below it."""
    face, (u, v) = maps[:, FACE], maps[:, UV].split(1, 1)
    below = 40 * (v - 0.4)
    logits = {"face": 8 * face, "hair": -below.relu(), "clothes": below.clamp_max(0)}
    logits["neck"] = logits["clothes"] + 40 * (0.25 - u.abs()).minimum(0.75 - v).clamp_max(0.05)
    parts = torch.cat([logits.get(name, torch.full_like(face, -30)) for name in PARTS], 1)
    return {"parts": parts, "attributes": maps.new_full((len(maps), ATTRIBUTES.index("tone")), -10)}


def doubled(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2, mode="bilinear")


def halved(x: Tensor) -> Tensor:
    """The mean of each 2 × 2 block, several times faster than `avg_pool2d` gives it."""
    return F.interpolate(x, scale_factor=0.5, mode="bilinear")


class Parser(nn.Module):
    """The reader's head for `PARTS` and `ATTRIBUTES`."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.inputs = nn.ModuleList(nn.Conv2d(n, width, 1) for n in (_DEEP, _MIDDLE, _FINE))
        self.mix = _unit(width, width)
        self.parts = nn.Sequential(nn.ReLU(), nn.Conv2d(width, len(PARTS), 3, padding=1))
        self.attributes = nn.Conv2d(256 + _DEEP, 2 * len(ATTRIBUTES), 1)

    def forward(self, deep: Tensor, *levels: Tensor) -> dict[str, Tensor]:
        """Logits, from the `deep` features and the decoder's `levels` at 1/8, 1/4 and 1/2."""
        eighth, quarter, half = (conv(x) for conv, x in zip(self.inputs, levels, strict=True))
        hidden = doubled(self.mix(doubled(eighth) + quarter)) + half
        # Each attribute chooses where it is read from.
        votes, weights = self.attributes(deep).float().flatten(2).chunk(2, 1)
        return {
            "parts": self.parts(hidden).float() * _PARTS_GAIN,
            "attributes": (votes * weights.softmax(2)).sum(2),
        }


class Reader(nn.Module):
    """Predicts `MAPS` at half of `SIZE`, the 68 landmarks, and whether the crop is a face.

    Its input spans `view` crop units each way. With a `part_width`, it has a `Parser` too.
    """

    def __init__(self, view: float, part_width: int) -> None:
        super().__init__()
        self.view = view
        self.trunk = Trunk()
        self.narrow = _unit(256, _DEEP, 1)
        self.place = nn.Parameter(torch.zeros(1, _DEEP, SIZE // 16, SIZE // 16))
        self.context = nn.Sequential(
            _unit(_DEEP, _DEEP, dilation=2), _unit(_DEEP, _DEEP, dilation=3)
        )
        self.skips = nn.ModuleList(
            [_unit(128, _DEEP, 1), _unit(64, _MIDDLE, 1), nn.Conv2d(64, _FINE, 1)]
        )
        self.mix8 = _unit(_DEEP, _DEEP)
        self.to4 = nn.Conv2d(_DEEP, _MIDDLE, 1)
        self.mix4 = _unit(_MIDDLE, _MIDDLE)
        self.to2 = nn.Conv2d(_MIDDLE, _FINE, 1)
        self.fine = nn.Sequential(nn.ReLU(), nn.Conv2d(_FINE, 1 + REGION_COUNT, 3, padding=1))
        self.coarse = nn.Conv2d(_DEEP, 2, 1)
        self.heat = nn.Conv2d(_DEEP, LANDMARKS, 1)
        self.face = nn.Sequential(nn.Linear(_DEEP, 64), nn.ReLU(), nn.Linear(64, 1))
        for parameter in (*self.coarse.parameters(), *self.skips[2].parameters()):
            nn.init.zeros_(parameter)
        self.parser = Parser(part_width) if part_width else None

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        """Read `images` [B, 3, SIZE, SIZE]."""
        half, quarter, eighth, deepest = self.trunk(
            images.contiguous(memory_format=torch.channels_last)
        )
        deep = self.narrow(deepest) + self.place
        deep = deep + self.context(deep)
        eighth = self.mix8(doubled(deep) + self.skips[0](eighth))
        quarter = self.mix4(doubled(self.to4(eighth)) + self.skips[1](quarter))
        half = doubled(self.to2(quarter)) + self.skips[2](half)
        fine = self.fine(half).float()
        offsets = F.interpolate(self.coarse(eighth).float(), scale_factor=4, mode="bilinear")
        here = pixel_grid(SIZE // 2, SIZE // 2, images.device).permute(0, 3, 1, 2)
        places = self.view * here + _UV_GAIN * offsets
        heat = self.heat(eighth).float().flatten(2).log_softmax(2)
        cells = self.view * pixel_grid(SIZE // 8, SIZE // 8, images.device).flatten(1, 2)
        deeps = torch.cat([deepest, deep], 1)
        return {
            **(self.parser(deeps, eighth, quarter, half) if self.parser else {}),
            "maps": torch.cat([fine[:, MATTE] * _MATTE_GAIN, fine[:, REGIONS], places], 1),
            "heat": heat,
            "landmarks": (heat.exp()[..., None] * cells[:, None]).sum(2),
            "face": self.face(deep[..., 4:-3, 4:-4].mean((2, 3)))[:, 0].float(),
        }
