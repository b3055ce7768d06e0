"""LPIPS (Zhang et al., 2018) and SIFID (Shaham et al., 2019), between pairs of images.

Images are [B, 3, H, W] in [-1, 1]. The ImageNet backbones come from the Hub on first use.
"""

from __future__ import annotations

from collections import OrderedDict
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar, Self

import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from torch import Tensor, nn
from torchvision.models.inception import BasicConv2d
from torchvision.models.vgg import cfgs, make_layers

from ipgan.errors import IpganError


class Distance(nn.Module):
    """Called on two batches, it gives the distance of each pair, [B]. Lower is closer."""

    repo: ClassVar[str]
    backbone: nn.Module

    @classmethod
    def pretrained(cls) -> Self:
        try:
            path = hf_hub_download(cls.repo, "model.safetensors")
        except Exception as error:  # The Hub's errors share no base with its HTTP client's.
            raise IpganError(f"{cls.repo} could not be downloaded from the Hub.") from error
        distance = cls()
        with safe_open(path, "pt") as file:
            names = distance.backbone.state_dict()
            distance.backbone.load_state_dict({name: file.get_tensor(name) for name in names})
        return distance.eval().requires_grad_(False)


class Lpips(Distance):
    """Version 0.1 on VGG-16, with the linear layers that its authors ship."""

    repo = "timm/vgg16.tv_in1k"

    def __init__(self) -> None:
        super().__init__()
        spec = find_spec("lpips")
        if spec is None or spec.origin is None:
            raise IpganError("LPIPS needs the lpips package: install the 'evaluate' extra.")
        path = Path(spec.origin).parent / "weights" / "v0.1" / "vgg.pth"
        linear = torch.load(path, "cpu", weights_only=True)
        self.weights = nn.ParameterList(linear[f"lin{n}.model.1.weight"] for n in range(5))
        self.layers = list(make_layers(cfgs["D"]))
        self.backbone = nn.ModuleDict({"features": nn.Sequential(*self.layers)})

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        mean, deviation = a.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
        x = (torch.cat([a, b]) / 2 + 0.5 - mean[:, None, None]) / deviation[:, None, None]
        total, weights = a.new_zeros(len(a)), iter(self.weights)
        for layer in self.layers:
            if isinstance(layer, nn.MaxPool2d):
                first, second = (x / (x.norm(dim=1, keepdim=True) + 1e-10)).chunk(2)
                total += ((first - second).square() * next(weights)).sum(1).mean((1, 2))
            x = layer(x)
        return total


class Sifid(Distance):
    """SinGAN's: the 64 channels of Inception-v3 before its first pooling, at the images' size."""

    repo = "timm/inception_v3.tv_in1k"

    def __init__(self) -> None:
        super().__init__()
        self.backbone = nn.Sequential(
            OrderedDict(
                Conv2d_1a_3x3=BasicConv2d(3, 32, kernel_size=3, stride=2),
                Conv2d_2a_3x3=BasicConv2d(32, 32, kernel_size=3),
                Conv2d_2b_3x3=BasicConv2d(32, 64, kernel_size=3, padding=1),
            )
        )

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        first, second = (self.backbone(images).flatten(2).cpu().double() for images in (a, b))
        return torch.stack([frechet(x, y) for x, y in zip(first, second, strict=True)]).float()


def frechet(a: Tensor, b: Tensor) -> Tensor:
    """The Fréchet distance between Gaussians fitted to the columns of `a` and `b` [D, N]."""
    roots = []
    for samples in (a, b):
        values, vectors = torch.linalg.eigh(samples.cov())
        roots.append(vectors * values.clamp_min(0).sqrt())
    # tr √(Σa Σb) is the nuclear norm of the roots' product, which stays real when Σ is singular.
    overlap = torch.linalg.matrix_norm(roots[0].T @ roots[1], "nuc")
    traces = roots[0].square().sum() + roots[1].square().sum()
    return ((a.mean(1) - b.mean(1)).square().sum() + traces - 2 * overlap).clamp_min(0)
