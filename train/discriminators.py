"""The networks that only training needs: the discriminators, and IPGAN's Φ."""

from __future__ import annotations

from copy import deepcopy
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.parametrizations import spectral_norm

from ipgan.faces.mesh import mesh_net
from ipgan.nets import blocks

_FEATURE_GAIN = 3.0


class Discriminator(nn.Module):
    """IPGAN's: the style encoder's layout, with AdaLIN after the last block, and one output.

    Call `blocks.clamp_blends` on it after each of its optimiser's steps.
    """

    def __init__(self, size: int = 256, width: int = 64, max_width: int = 512) -> None:
        super().__init__()
        norm = partial(blocks.AdaLIN, style_dim=0)
        self.layers = blocks.summariser(size, width, max_width, 1, norm)

    def forward(self, images: Tensor) -> Tensor:
        """Logits [B] that each image is real."""
        return self.layers(images)[:, 0]


class PatchDiscriminator(nn.Sequential):
    """A logit for each 26 px square, learnt from the pixels."""

    def __init__(self, width: int = 24) -> None:
        super().__init__()
        widths = (3, width, 2 * width, 2 * width)
        for (source, target), stride in zip(pairwise(widths), (2, 2, 1), strict=True):
            self.extend([nn.Conv2d(source, target, 2 + stride, stride), nn.LeakyReLU(blocks.SLOPE)])
        self.append(nn.Conv2d(widths[-1], 1, 3))
        blocks.he_init(self)


class ProjectedDiscriminator(nn.Module):
    """Small heads on the frozen features of the face mesh network (Sauer et al. 2021).

    Only the heads learn, so a few hundred pictures and steps are enough.
    """

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        net = mesh_net()
        levels = net.early[:4], net.early[4:] + net.late[:2], net.late[2:5]
        self.levels = nn.ModuleList(map(deepcopy, levels)).requires_grad_(False)
        self.heads = nn.ModuleList(
            nn.Sequential(
                spectral_norm(nn.Conv2d(channels, width, kernel, kernel // 2, 1)),
                nn.LeakyReLU(blocks.SLOPE),
                spectral_norm(nn.Conv2d(width, width, 3, 1, 1)),
                nn.LeakyReLU(blocks.SLOPE),
                nn.Conv2d(width, 1, 1),
            )
            for channels, kernel in ((16, 4), (32, 4), (64, 3))
        )

    def forward(self, images: Tensor) -> Tensor:
        """Each head's logits [B, 3, S / 8, S / 8] for `images` [B, 3, S, S] in [-1, 1]."""
        maps, logits = F.pad(images / 2 + 0.5, (0, 1, 0, 1)), []
        for level, head in zip(self.levels, self.heads, strict=True):
            maps = level(maps)
            # Spectral norms keep the heads gentle, so their inputs are brought to a usual spread.
            logits.append(F.adaptive_avg_pool2d(head(maps * _FEATURE_GAIN), images.shape[-1] // 8))
        return torch.cat(logits, 1)


class IdentityHead(nn.Sequential):
    """IPGAN's Φ: the generator's middle maps [B, `channels`, `side`, `side`] to features."""

    def __init__(self, channels: int, side: int, features: int = 512) -> None:
        super().__init__(
            nn.Conv2d(channels, channels, 3, 2, 1),
            nn.LeakyReLU(blocks.SLOPE),
            nn.Flatten(),
            nn.Linear(channels * ((side + 1) // 2) ** 2, features),
        )
        blocks.he_init(self)


class IdentityDiscriminator(nn.Module):
    """WarpGAN's: d32 to d512, then a 3-class patch branch and a 3M-class identity branch."""

    def __init__(
        self,
        people: int,
        size: int = 256,
        width: int = 32,
        depth: int = 5,
        features: int = 512,
        reflect: bool = True,
    ) -> None:
        super().__init__()
        widths = [3, *(width << level for level in range(depth))]
        self.trunk = nn.Sequential()
        for source, target in pairwise(widths):
            conv = nn.Conv2d(
                source, target, 4, 2, 1, padding_mode="reflect" if reflect else "zeros"
            )
            self.trunk.extend([conv, nn.LeakyReLU(blocks.SLOPE)])
        self.patches = nn.Conv2d(widths[-1], 3, 1)
        self.features = nn.Linear(widths[-1] * (size >> depth) ** 2, features)
        self.identities = nn.Linear(features, 3 * people)
        blocks.he_init(self)

    def embed(self, images: Tensor) -> Tensor:
        """The identity features [B, `features`], before they are normalised."""
        return self.features(self.trunk(images).flatten(1))

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Patch logits [B, 3, h, w] and identity logits [B, 3M], in `losses.Kind`'s order."""
        maps = self.trunk(images)
        # The generator starts out drawing zeros, whose features have no length. Dividing by the
        # usual tiny floor would give a gradient of 1e12, which stalls Adam for hundreds of steps.
        features = F.normalize(self.features(maps.flatten(1)), eps=0.1)
        return self.patches(maps), self.identities(features)
