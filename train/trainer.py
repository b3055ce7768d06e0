"""One training step, on one process or many."""

from __future__ import annotations

import math
import signal
from collections.abc import Generator
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from ipgan.errors import IpganError
from ipgan.nets.base import Model, seeded

from .average import Average
from .objective import Batch, BatchSource, Objective

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def reseed(seed: int, purpose: str) -> int:
    """Seed torch's global generators for `purpose`, and return the seed that they got."""
    derived = seeded(seed, purpose).initial_seed()
    torch.manual_seed(derived)
    return derived


class Batches(Dataset[Batch]):
    """An objective's batches by step. Nothing is carried from one to the next."""

    def __init__(self, source: BatchSource, seed: int, rank: int) -> None:
        self.source, self.seed, self.rank = source, seed, rank

    def __getitem__(self, step: int) -> Batch:
        seed = reseed(self.seed, f"batch {step} {self.rank}")
        with torch.no_grad():
            return self.source(step, np.random.default_rng(seed))


def _ignore_stop_signals(_worker: int) -> None:
    """A terminal or a scheduler signals every process. The trainer saves, then ends its workers."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


class Trainer:
    """An objective with its optimisers and its weight average, on the accelerator's device."""

    def __init__(self, objective: Objective, accelerator: Accelerator, seed: int, bf16: bool):
        self.objective = objective.to(accelerator.device).train()
        self.accelerator, self.seed, self.bf16 = accelerator, seed, bf16
        self.average = Average(objective.model, objective.options.average_decay)
        self.modules = nn.ModuleDict({"objective": objective, "average": self.average})
        self.optimizers = objective.optimizers()
        for optimizer in self.optimizers.values():
            for group in optimizer.param_groups:
                group["peak"] = group["lr"]

    def batches(self, start: int, workers: int = 0) -> Generator[Batch, None, None]:
        """This process's batches from step `start` on. Closing the generator ends the workers."""
        source = Batches(self.objective.batch_source(), self.seed, self.accelerator.process_index)
        steps = range(start, self.objective.options.steps)
        loader = DataLoader(
            source, None, sampler=steps, num_workers=workers, worker_init_fn=_ignore_stop_signals
        )
        batches: Any = iter(loader)
        try:
            yield from batches
        finally:
            # A traceback can keep the loader alive until exit, when Python would send the workers
            # SIGTERM and wait for ever. Torch has no public way to end them.
            if workers:
                batches._shutdown_workers()

    def step(self, batch: Batch, step: int) -> dict[str, float]:
        """Run each phase of `step`, and return its terms, averaged over the processes."""
        reseed(self.seed, f"step {step} {self.accelerator.process_index}")
        batch = {name: value.to(self.accelerator.device) for name, value in batch.items()}
        values: dict[str, float] = {}
        phases = self.objective.phases(step)
        for together in [phases] if self.objective.simultaneous else [(p,) for p in phases]:
            for phase in together:
                terms = self._backward(phase, batch, step)
                values |= {f"{phase}/{name}": value for name, value in terms.items()}
            for phase in together:
                self._update(phase, step)
        self.average.update(step)
        return values

    @torch.no_grad()
    def averaged(self) -> Model:
        """Calibrate both models, and return the averaged one."""
        self.objective.calibrate(self.objective.model)
        model = self.average.current()
        self.objective.calibrate(model)
        return model

    @torch.no_grad()
    def sheet(self, model: Model) -> Tensor:
        reseed(self.seed, "sheet")
        return self.objective.sheet(model).cpu()

    def _backward(self, phase: str, batch: Batch, step: int) -> dict[str, float]:
        """Leave the gradients of `phase` on its parameters, and return its terms."""
        objective, optimizer = self.objective, self.optimizers[phase]
        with torch.autocast(self.accelerator.device.type, torch.bfloat16, enabled=self.bf16):
            terms = objective.losses(phase, batch, step)
        total = torch.stack([v.float() for k, v in terms.items() if not k.startswith("_")]).sum()
        parameters = [p for g in optimizer.param_groups for p in g["params"] if p.requires_grad]
        optimizer.zero_grad()
        total.backward(inputs=parameters)
        gradients = [p.grad for p in parameters if p.grad is not None]
        logged = torch.stack([v.detach().float() for v in (*terms.values(), total)])
        self._share([*gradients, logged])
        norm = nn.utils.get_total_norm(gradients)
        names = [*(name.lstrip("_") for name in terms), "total", "gradient"]
        values = dict(zip(names, [*logged.tolist(), norm.item()], strict=True))
        if not math.isfinite(values["total"] + values["gradient"]):
            bad = ", ".join(name for name, value in values.items() if not math.isfinite(value))
            raise IpganError(
                f"Training diverged at step {step + 1} (not finite in {phase}: {bad}); "
                "the last checkpoint stands."
            )
        if objective.options.clip_norm:
            nn.utils.clip_grads_with_norm_(parameters, objective.options.clip_norm, norm)
        return values

    def _update(self, phase: str, step: int) -> None:
        optimizer = self.optimizers[phase]
        factor = self.objective.rate(phase, step / self.objective.options.steps)
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * factor
        optimizer.step()

    def _share(self, tensors: list[Tensor]) -> None:
        """Average `tensors` over the processes, in place.

        DistributedDataParallel allows one forward for each backward and no second derivatives;
        a GAN's phases need both.
        """
        if self.accelerator.num_processes > 1:
            flat = self.accelerator.reduce(torch.cat([t.flatten() for t in tensors]), "mean")
            for tensor, mean in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
                tensor.copy_(mean.view(tensor.shape))
