"""Blend two sets of studio weights, and measure the reader's batch statistics again."""

from __future__ import annotations

import argparse
from pathlib import Path

from . import at_least, check_unused, studio_weights


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("first", help="studio weights")
    add("second", help="weights from earlier or later in the same line of training")
    add("--share", type=float, default=0.5, help="of the first; default 0.5")
    add("--data", required=True, type=Path, help="a folder made by `prepare --preset studio`")
    add("--batches", type=at_least(1), default=100, help="to measure on; default 100")
    add("-o", "--out", required=True, type=Path, metavar="FILE")
    add("--overwrite", action="store_true", help="replace FILE if it exists")


def run(args: argparse.Namespace) -> None:
    from ipgan.nets.checkpoints import save_model

    from ..studio.blend import blend, measure_statistics
    from ..studio.store import Store

    check_unused(args.out, args.overwrite)
    model = blend(studio_weights(args.first), studio_weights(args.second), args.share)
    measure_statistics(model, Store(args.data), args.batches)
    save_model(model, args.out)
    print(args.out)
