"""MTCNN's three networks (Zhang et al. 2016), on the weights that facenet-pytorch ships.

That package is not imported: it would load torchvision, which doubles the start-up time.
"""

from __future__ import annotations

from importlib.metadata import distribution

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

Floats = NDArray[np.float32]
_CHUNK = 32
"""Crops to a call: few enough to stay in the CPU's cache, and to bound the memory."""


class Network:
    """Convolutions with the given max-pool after each (0 for none), then the output heads."""

    def __init__(self, name: str, pools: tuple[int, ...]) -> None:
        path = distribution("facenet-pytorch").locate_file(f"facenet_pytorch/data/{name}.pt")
        weights: dict[str, Tensor] = torch.load(str(path), "cpu", weights_only=True)
        self._convolutions = [
            (
                weights[f"conv{n}.weight"].contiguous(memory_format=torch.channels_last),
                weights[f"conv{n}.bias"],
                weights[f"prelu{n}.weight"],
                pool,
            )
            for n, pool in enumerate(pools, 1)
        ]
        n = len(pools) + 1
        self._dense = [
            weights[key]
            for key in (f"dense{n}.weight", f"dense{n}.bias", f"prelu{n}.weight")
            if f"dense{n}.weight" in weights
        ]
        heads = sorted(key for key in weights if "_" in key)
        self._head = torch.cat([weights[key].flatten(1) for key in heads if "weight" in key])
        self._head_bias = torch.cat([weights[key] for key in heads if "bias" in key])

    @torch.inference_mode()
    def __call__(self, pixels: Floats) -> tuple[Floats, Floats]:
        """For `pixels` [N, H, W, 3] in [-1, 1]: the face logits, and the regression outputs.

        The first network answers for each window, [N, h, w], and the others for each crop, [N].
        The outputs are four box offsets, then in the last network five x and five y.
        """
        chunks = [self._forward(x) for x in torch.from_numpy(pixels).split(_CHUNK)]
        out = torch.cat(chunks).numpy()
        return out[..., 1] - out[..., 0], out[..., 2:]

    def _forward(self, pixels: Tensor) -> Tensor:
        x = pixels.permute(0, 3, 1, 2)
        for weight, bias, slope, pool in self._convolutions:
            x = F.prelu(F.conv2d(x, weight, bias), slope)
            if pool:
                x = F.max_pool2d(x, pool, 2, ceil_mode=True)
        if self._dense:
            weight, bias, slope = self._dense
            x = F.prelu(F.linear(x.permute(0, 3, 2, 1).flatten(1), weight, bias), slope)
        else:
            x = x.permute(0, 2, 3, 1)
        return F.linear(x, self._head, self._head_bias)
