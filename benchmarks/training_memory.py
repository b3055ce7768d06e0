"""What training each paper's preset holds in memory: `python -m benchmarks.training_memory`.

A step runs on fake tensors, which have sizes and no contents, so this needs no GPU.
"""

from __future__ import annotations

import tempfile
import weakref
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch._subclasses import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from train.data import toy
from train.presets import OBJECTIVES

from .timing import print_table

BATCHES = (("ipgan", 8), ("ipgan", 4), ("ipgan", 1), ("warpgan", 1), ("warpgan", 4))


class Peak(TorchDispatchMode):
    """The most bytes held at once by the tensors that are made under it."""

    def __init__(self) -> None:
        super().__init__()
        self.bytes = 0
        self._alive: weakref.WeakSet[torch.UntypedStorage] = weakref.WeakSet()

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **kwargs or {})
        given, made = (
            {t.untyped_storage() for t in tree_leaves(tree) if isinstance(t, torch.Tensor)}
            for tree in (args, result)
        )
        self._alive |= made - given
        self.bytes = max(self.bytes, sum(storage.nbytes() for storage in self._alive))
        return result


def measure(preset: str, batch_size: int, data: Path) -> tuple[int, int]:
    """The bytes that last from step to step, and the most that a step adds to them."""
    kind = OBJECTIVES[preset]
    options = kind.options_type(batch_size=batch_size)
    with torch.device("meta"):
        source = kind(options, data).batch_source()
    batch = source(0, np.random.default_rng(0))
    with FakeTensorMode(allow_non_fake_inputs=True) as fake:
        objective = kind(options, data)
        batch = {name: fake.from_tensor(tensor) for name, tensor in batch.items()}
        for parameter in objective.parameters():
            parameter.grad = torch.zeros_like(parameter)
        with Peak() as peak:
            for phase in objective.phases(0):
                terms = objective.losses(phase, batch, 0)
                losses = [term for name, term in terms.items() if not name.startswith("_")]
                torch.stack(losses).sum().backward()
    # Each weight has a gradient and Adam's two moments, and the model's have an average.
    lasting = 4 * sum(parameter.nbytes for parameter in objective.parameters())
    lasting += sum(parameter.nbytes for parameter in objective.model.parameters())
    return lasting, peak.bytes


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        data = toy.write(Path(folder), people=4, each=1).folder
        sizes = ((*case, *measure(*case, data)) for case in BATCHES)
        print_table(
            ("Preset", "Batch", "Weights and optimisers, GB", "A step, GB", "Total, GB"),
            (
                (f"`{preset}`", str(count), *(f"{n / 1e9:.1f}" for n in (kept, step, kept + step)))
                for preset, count, kept, step in sizes
            ),
        )


if __name__ == "__main__":
    main()
