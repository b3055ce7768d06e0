"""Write a run's latest weights for drawing."""

from __future__ import annotations

import argparse
from pathlib import Path

from . import check_unused


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", type=Path, help="a run's folder; it may still be training")
    add("-o", "--out", required=True, type=Path, metavar="FILE")
    add("--half", action="store_true", help="store 16-bit floats")
    add("--raw", action="store_true", help="the weights as trained, not their average")
    add("--overwrite", action="store_true", help="replace FILE if it exists")


def run(args: argparse.Namespace) -> None:
    from ..run import Run

    check_unused(args.out, args.overwrite)
    Run(args.run).export(args.out, args.half, args.raw)
    print(args.out)
