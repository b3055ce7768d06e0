"""Train small presets on a made-up domain with a known answer."""

from __future__ import annotations

import argparse
from pathlib import Path

from . import at_least


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", required=True, type=Path, help="for the runs and the report; it resumes")
    add("--seeds", type=at_least(0), default=2, help="for each row of the ablation")
    add("--steps", type=at_least(1), help="for every run, in place of its own")


def run(args: argparse.Namespace) -> None:
    from ..evidence import gather

    print(gather(args.out, args.seeds, [f"steps={args.steps}"] if args.steps else []))
