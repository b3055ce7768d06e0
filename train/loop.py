"""Training from the first step to the last, or to wherever it is stopped."""

from __future__ import annotations

import json
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event
from typing import Any

import torch
from accelerate import Accelerator

from ipgan.errors import IpganError
from ipgan.nets.base import Model
from ipgan.nets.checkpoints import save_model

from .monitor import Monitor
from .objective import Objective
from .options import Options
from .run import Run
from .trainer import STOP_SIGNALS, Trainer, reseed


@dataclass(frozen=True)
class Recipe:
    """All that decides a run's result. A run resumes only under the recipe that it began with."""

    objective: type[Objective]
    options: Options
    data: Path
    seed: int = 0
    precision: str = "fp32"
    init: str | None = None


@dataclass(frozen=True)
class LoopOptions:
    """What may differ each time a run is started. Intervals are in steps."""

    log_every: int = 50
    sample_every: int = 1000
    checkpoint_every: int = 1000
    minutes: float = float("inf")
    workers: int = 0


def fit(recipe: Recipe, out: Path, loop: LoopOptions) -> int:
    """Start or resume the run in `out`, and return the number of steps that it has done."""
    deadline = time.monotonic() + loop.minutes * 60
    run, steps = Run(out, recipe.options.unrecorded), recipe.options.steps
    trainer = _trainer(recipe, run if run.checkpoint.exists() else None)
    accelerator, settings = trainer.accelerator, _settings(recipe, trainer)
    with ExitStack() as stack:
        if accelerator.is_main_process:
            stack.enter_context(run.claim(settings))
        done = run.restore(trainer.modules, trainer.optimizers)
        if (
            len(set(accelerator.gather(torch.tensor([done], device=accelerator.device)).tolist()))
            > 1
        ):
            raise IpganError(f"To resume, every machine must see the same {run.checkpoint}.")
        monitor = None
        if accelerator.is_main_process:
            monitor = stack.enter_context(closing(Monitor(out, done, steps)))
        interrupted = stack.enter_context(_interruption())
        for batch in stack.enter_context(closing(trainer.batches(done, loop.workers))):
            values = trainer.step(batch, done)
            done += 1
            if interrupted.is_set() or time.monotonic() > deadline:
                accelerator.set_trigger()
            last = accelerator.check_trigger() or done == steps
            if monitor:
                monitor.advance(values)
                if last or done % loop.log_every == 0:
                    monitor.report(done)
                saving = last or done % loop.checkpoint_every == 0
                model = _checkpoint(run, trainer, done) if saving else None
                if last or done % loop.sample_every == 0:
                    monitor.show(done, trainer.sheet(model or trainer.averaged()))
            if last:
                break
        else:
            # The run was complete already, but may have been killed between its two files.
            if monitor:
                _checkpoint(run, trainer, done)
    accelerator.wait_for_everyone()
    accelerator.end_training()
    return done


def dry_run(recipe: Recipe, out: Path) -> str:
    """Check the folder, the data and one step, write nothing, and describe the run."""
    trainer = _trainer(recipe)
    settings = _settings(recipe, trainer)
    Run(out, recipe.options.unrecorded).check(settings)
    values = trainer.step(next(trainer.batches(0)), 0)
    trainer.sheet(trainer.average.current())
    sizes = {
        name: sum(p.numel() for p in module.parameters())
        for name, module in trainer.objective.named_children()
    }
    device = str(trainer.accelerator.device)
    return json.dumps(
        {**settings, "device": device, "parameters": sizes, "first_step": values}, indent=2
    )


def _trainer(recipe: Recipe, resumed: Run | None = None) -> Trainer:
    if not recipe.data.is_dir():
        raise IpganError(f"{recipe.data} is not a folder; make one with `prepare`.")
    accelerator = Accelerator()
    reseed(recipe.seed, "weights")
    if resumed:
        # The initial or the shipped weights may have been replaced since the run began.
        weights = str(resumed.weights) if resumed.weights.exists() else recipe.init
        objective = recipe.objective.resuming(recipe.options, recipe.data, weights)
    else:
        objective = recipe.objective.starting(recipe.options, recipe.data, recipe.init)
    return Trainer(objective, accelerator, recipe.seed, recipe.precision == "bf16")


def _settings(recipe: Recipe, trainer: Trainer) -> dict[str, Any]:
    return {
        "preset": trainer.objective.model.preset,
        "data": str(recipe.data.resolve()),
        "data_digest": trainer.objective.fingerprint() or None,
        "seed": recipe.seed,
        "precision": recipe.precision,
        "init": recipe.init,
        "processes": trainer.accelerator.num_processes,
        "options": asdict(recipe.options),
    }


def _checkpoint(run: Run, trainer: Trainer, done: int) -> Model:
    model = trainer.averaged()
    run.save(done, trainer.modules, trainer.optimizers)
    save_model(model, run.weights)
    return model


@contextmanager
def _interruption() -> Iterator[Event]:
    """Turn the first Ctrl-C or SIGTERM into a request to save and stop; a second acts as usual."""
    asked = Event()

    def ask(number: int, _frame: object) -> None:
        asked.set()
        signal.signal(number, before[number])

    before: dict[int, Any] = {n: signal.signal(n, ask) for n in STOP_SIGNALS}
    try:
        yield asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
