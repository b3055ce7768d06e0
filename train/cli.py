"""The `ipgan-train` command."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ipgan.errors import IpganError

PRESETS = ("studio", "ipgan", "warpgan")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="ipgan-train", description="Build and measure weights.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, declare, run, summary in (
        ("fit", _declare_fit, _fit, "train a preset, or resume a run"),
        ("export", _declare_export, _export, "write a run's latest weights for drawing"),
    ):
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        declare(command)
        command.set_defaults(command=run)
    args = parser.parse_args(arguments)
    try:
        args.command(args)
    except (IpganError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _at_least(low: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if int(text) < low:
            raise argparse.ArgumentTypeError(f"must be at least {low}")
        return int(text)

    return count


def _declare_fit(parser: argparse.ArgumentParser) -> None:
    add, count = parser.add_argument, _at_least(1)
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
    add("--workers", type=_at_least(0), default=0, help="processes that build batches ahead")
    add("--minutes", type=float, default=float("inf"), help="save and stop after this long")
    add("--log-every", type=count, default=50, metavar="STEPS")
    add("--sample-every", type=count, default=1000, metavar="STEPS")
    add("--checkpoint-every", type=count, default=1000, metavar="STEPS")
    add("--dry-run", action="store_true", help="try one step, print the settings, write nothing")


def _fit(args: argparse.Namespace) -> None:
    from .loop import Pace, Recipe, fit, rehearse
    from .options import with_changes
    from .presets import OBJECTIVES

    if args.cpu:
        os.environ["ACCELERATE_USE_CPU"] = "true"
    objective = OBJECTIVES[args.preset]
    flags = [f"{key}={value}" for key in ("steps", "batch_size") if (value := getattr(args, key))]
    options = with_changes(objective.options_type(), [*args.set, *flags])
    recipe = Recipe(objective, options, args.data, args.seed, args.precision, args.init)
    if args.dry_run:
        print(rehearse(recipe, args.out))
        return
    pace = Pace(
        args.log_every, args.sample_every, args.checkpoint_every, args.minutes, args.workers
    )
    done = fit(recipe, args.out, pace)
    advice = "" if done == options.steps else " The same command resumes it."
    print(f"{args.out} has done {done} of {options.steps} steps.{advice}")


def _declare_export(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", type=Path, help="a run's folder; it may still be training")
    add("-o", "--out", required=True, type=Path, metavar="FILE")
    add("--half", action="store_true", help="store 16-bit floats")
    add("--raw", action="store_true", help="the weights as trained, not their average")
    add("--overwrite", action="store_true", help="replace FILE if it exists")


def _export(args: argparse.Namespace) -> None:
    from .run import Run

    if args.out.exists() and not args.overwrite:
        raise IpganError(f"{args.out} exists; pass --overwrite to replace it.")
    Run(args.run).export(args.out, args.half, args.raw)
    print(args.out)
