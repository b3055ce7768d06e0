"""Add the paint targets to prepared studio data."""

from __future__ import annotations

import argparse
from pathlib import Path

from ipgan.errors import IpganError

from . import at_least


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, help="a folder made by `prepare --preset studio`")
    add("--weights", help="studio weights that read the photos; default: the shipped ones")
    add("--count", type=at_least(1), default=400, help="the most photos to paint")


def run(args: argparse.Namespace) -> None:
    from ipgan.nets.checkpoints import load_model
    from ipgan.nets.studio import Studio

    from ..studio.targets.build import make_targets

    model = load_model(args.weights)
    if not isinstance(model, Studio):
        raise IpganError(f"Targets need studio weights, and these are {model.preset}.")
    make_targets(args.data, model, args.count)
