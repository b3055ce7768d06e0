"""Measure any weights."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import cast

from . import at_least

MEASURES = (
    *("rank1", "likeness", "gain", "smile", "consistency", "folds", "skin", "cast", "bias"),
    *("verification", "identification", "lpips", "sifid"),
)


def declare(parser: argparse.ArgumentParser) -> None:
    add, pictures = parser.add_argument, parser.add_mutually_exclusive_group(required=True)
    pictures.add_argument("--photos", type=Path, help="a folder, or one subfolder for each person")
    pictures.add_argument("--data", type=Path, help="a prepared folder, whose test split is used")
    add("--weights", help="a file or a Hub repo id; default: the shipped weights")
    add("--out", required=True, type=Path, help="a folder for report.json and report.md")
    add("--measures", nargs="+", choices=MEASURES, default=MEASURES, help="default: all")
    add("--styles", nargs="+", default=[], help="names or seeds; default: each measure's own")
    add("--limit", type=at_least(1), help="use only the first so many pictures")
    add("--seed", type=at_least(0), default=0, help="for pairs, galleries and styles")
    add("--device", help="default: a GPU if there is one")
    add("--overwrite", action="store_true", help="replace a report that is there")


def run(args: argparse.Namespace) -> None:
    from ipgan import Caricaturist
    from ipgan.settings import Settings

    from ..evaluate import evaluate
    from ..metrics.study import Study
    from ..report import check_free, write_report

    check_free(args.out, args.overwrite)
    artist = Caricaturist.load(args.weights, args.device)
    left_out: dict[str, str] = {}
    if args.data:
        study = Study.of_dataset(artist, args.data)
    else:
        study = Study.of_folder(artist, args.photos, left_out)
    if args.limit:
        study.shorten(args.limit)
    study.seed = args.seed
    study.chosen_styles = tuple(cast(str | int, Settings(style=s).style) for s in args.styles)
    about = {
        "weights": args.weights or "shipped",
        "preset": artist.model.preset,
        "pictures": str(args.data or args.photos),
        "inputs": len(study.inputs),
        "seed": args.seed,
    }
    print(write_report(args.out, about, evaluate(study, args.measures, left_out), left_out))
