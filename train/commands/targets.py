"""Add the paint targets to prepared studio data."""

from __future__ import annotations

import argparse
from pathlib import Path

from . import at_least, studio_weights


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, help="a folder made by `prepare --preset studio`")
    add("--weights", help="studio weights that read the photos; default: the shipped ones")
    add("--count", type=at_least(1), default=400, help="the most photos to paint")


def run(args: argparse.Namespace) -> None:
    from ..studio.targets.build import make_targets

    make_targets(args.data, studio_weights(args.weights), args.count)
