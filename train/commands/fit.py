"""Train a preset, or resume a run."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from . import PRESETS, at_least


def declare(parser: argparse.ArgumentParser) -> None:
    add, count = parser.add_argument, at_least(1)
    add("--preset", required=True, choices=PRESETS)
    add("--data", required=True, type=Path, help="a folder made by `prepare`")
    add("--out", required=True, type=Path, help="the run's folder; the same command resumes it")
    add("--steps", type=count, help="default: the preset's")
    add("--batch-size", type=count, help="in each process; default: the preset's")
    add(
        "--set",
        action="extend",
        nargs="+",
        default=[],
        metavar="KEY=VALUE",
        help="change the preset's options; --dry-run lists them",
    )
    add("--init", metavar="WEIGHTS", help="start from exported weights")
    add("--seed", type=int, default=0)
    add("--precision", choices=("fp32", "bf16"), default="fp32")
    add("--cpu", action="store_true", help="do not use a GPU")
    add("--workers", type=at_least(0), default=0, help="processes that build batches ahead")
    add("--minutes", type=float, default=float("inf"), help="save and stop after this long")
    add("--log-every", type=count, default=50, metavar="STEPS")
    add("--sample-every", type=count, default=1000, metavar="STEPS")
    add("--checkpoint-every", type=count, default=1000, metavar="STEPS")
    add("--dry-run", action="store_true", help="try one step, print the settings, write nothing")


def run(args: argparse.Namespace) -> None:
    from ..loop import LoopOptions, Recipe, dry_run, fit
    from ..options import with_changes
    from ..presets import OBJECTIVES
    from ..run import Run

    if args.cpu:
        os.environ["ACCELERATE_USE_CPU"] = "true"
    objective = OBJECTIVES[args.preset]
    flags = [f"{key}={value}" for key in ("steps", "batch_size") if (value := getattr(args, key))]
    inherited = Run(args.out, objective.options_type.unrecorded).inherited()
    options = with_changes(objective.options_type(), [*inherited, *args.set, *flags])
    recipe = Recipe(objective, options, args.data, args.seed, args.precision, args.init)
    if args.dry_run:
        print(dry_run(recipe, args.out))
        return
    loop = LoopOptions(
        args.log_every, args.sample_every, args.checkpoint_every, args.minutes, args.workers
    )
    done = fit(recipe, args.out, loop)
    advice = "" if done == options.steps else " The same command resumes it."
    print(f"{args.out} has done {done} of {options.steps} steps.{advice}")
