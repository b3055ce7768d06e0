"""Blends two sets of studio weights, such as two checkpoints of the reader."""

from __future__ import annotations

import copy

import torch
from torch import nn

from ipgan.errors import IpganError
from ipgan.nets.studio import Studio

from .options import StudioOptions
from .stages.read import ReadStage, learning
from .store import Sampler, Store


@torch.no_grad()
def blend(first: Studio, second: Studio, share: float) -> Studio:
    """`share` of `first` and the rest of `second`. Only weights from one line of training mix."""
    if not 0 <= share <= 1:
        raise IpganError("The share must be from 0 to 1.")
    if first.config != second.config:
        raise IpganError(f"Weights of {first.config} and of {second.config} cannot be blended.")
    blended, others = copy.deepcopy(first), second.state_dict()
    for name, tensor in blended.state_dict().items():
        if tensor.is_floating_point():
            tensor.lerp_(others[name], 1 - share)
    return blended


@torch.no_grad()
def measure_statistics(model: Studio, store: Store, batches: int) -> None:
    """Set the reader's batch statistics, which do not blend, from the read stage's batches."""
    stage = ReadStage(model, store, StudioOptions())
    rng, reader = Sampler(torch.Generator().manual_seed(0)), learning(model.reader)
    norms = [m for m in reader.modules() if isinstance(m, nn.BatchNorm2d) and m.training]
    for count in range(1, batches + 1):
        for norm in norms:
            norm.momentum = 1 / count  # A plain mean, which owes nothing to the old values.
        reader(stage.batch(rng, stage.options.batch_size)["images"])
    reader.eval()
