"""Align pictures into a folder that `fit` and `evaluate` read."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from ipgan.errors import IpganError

from ..data.folders import LeftOut, scan, spelling
from . import PRESETS, at_least

_STUDIO_ONLY = ("labelled", "trace")
_PAPERS_ONLY = ("webcaricature", "aligned", "test_share", "train_list", "test_list", "size")


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", required=True, type=Path, help="a new folder")
    add("--preset", choices=PRESETS, default="ipgan", help="ipgan and warpgan share their data")
    add("--photos", type=Path, metavar="DIR", help="loose files, or a subfolder for each person")
    add("--caricatures", type=Path, metavar="DIR", help="drawings, laid out in the same way")
    add("--finder", choices=("mtcnn", "fan"), default="mtcnn", help="finds and labels the faces")
    add("--device", default="cpu", help="for face-alignment")
    add = parser.add_argument_group("ipgan and warpgan").add_argument
    add("--webcaricature", type=Path, metavar="DIR", help="holds OriginalImages and FacialPoints")
    add("--aligned", action="store_const", const=True, help="the pictures are crops already")
    add("--size", type=at_least(16), help="of the crops; default 256")
    add("--test-share", type=float, help="of the people; default 0.2, and 0.5 for WebCaricature")
    add("--seed", type=at_least(0), default=0, help="of the split")
    add("--train-list", type=Path, metavar="FILE", help="lines like Person_Name/C00001.jpg")
    add("--test-list", type=Path, metavar="FILE")
    add = parser.add_argument_group("studio").add_argument
    add("--labelled", type=Path, metavar="DIR", help="photos and paintings that come with labels")
    add("--trace", action="store_const", const=True, help="label the person and their parts")


def run(args: argparse.Namespace) -> None:
    studio = args.preset == "studio"
    for name in _PAPERS_ONLY if studio else _STUDIO_ONLY:
        if getattr(args, name) is not None:
            raise IpganError(f"--{name.replace('_', '-')} is not for --preset {args.preset}.")
    left_out: LeftOut = {}
    try:
        summary = _studio(args, left_out) if studio else _papers(args, left_out)
    finally:
        for name, reason in left_out.items():
            print(f"left out {name}: {reason}", file=sys.stderr)
    print(f"{args.out}: {summary}; {len(left_out)} left out.")


def _papers(args: argparse.Namespace, left_out: LeftOut) -> str:
    from ipgan.faces import make_finder

    from ..data import located, webcaricature
    from ..data.dataset import DOMAINS
    from ..data.lists import read_split
    from ..data.prepare import Split, prepare

    folders = {domain: folder for domain in DOMAINS if (folder := getattr(args, domain))}
    if bool(folders) == bool(args.webcaricature):
        raise IpganError("Give either --photos and --caricatures, or --webcaricature.")
    if any((folder / webcaricature.POINTS).is_dir() for folder in folders.values()):
        raise IpganError("That folder is WebCaricature; give it as --webcaricature.")
    if bool(args.train_list) != bool(args.test_list):
        raise IpganError("Give both --train-list and --test-list, or neither.")
    locator: located.Locator = webcaricature.five_points
    if args.webcaricature:
        domains = webcaricature.sources(args.webcaricature, left_out)
    else:
        domains = {domain: scan(folder, left_out) for domain, folder in folders.items()}
        locator = located.as_aligned
        if not args.aligned:
            locator = located.by_finder(make_finder(args.finder, args.device))
    files = {spelling(source.name) for sources in domains.values() for source in sources}
    listed = args.train_list and read_split(args.train_list, args.test_list, files)
    usual = 0.5 if args.webcaricature else 0.2
    split = Split(usual if args.test_share is None else args.test_share, args.seed, listed)
    dataset = prepare(domains, locator, args.out, split, left_out, args.size or 256)
    return "; ".join(
        f"{part} has " + " and ".join(f"{len(dataset.select(d, part))} {d}" for d in domains)
        for part in ("train", "test")
    )


def _studio(args: argparse.Namespace, left_out: LeftOut) -> str:
    import torch

    from ipgan.faces import FanFinder, make_finder

    from ..data.labels import by_mesh, in_depth, label
    from ..data.located import by_finder
    from ..data.prepare import staged
    from ..studio import sources
    from ..studio.labelling import Labeller
    from ..studio.prepare import prepare

    if not (args.labelled or args.photos):
        raise IpganError("studio needs --photos, --labelled or both.")
    photos, drawings, warps = [], [], torch.zeros(0, 2, 68, 3)
    with staged(args.out) as folder:
        if args.labelled:
            photos, warps = list(sources.photos(args.labelled)), sources.artist_warps(args.labelled)
        if args.photos:
            fan = args.finder == "fan"
            locator = (
                in_depth(FanFinder(args.device, depth=True)) if fan else by_mesh(make_finder())
            )
            photos += label(args.photos, locator, left_out)
        if args.caricatures:
            finder = make_finder(args.finder, args.device)
            drawings = label(args.caricatures, by_finder(finder), left_out)
        elif args.labelled:
            drawings = list(sources.paintings(args.labelled))
        prepare(photos, drawings, warps, folder, Labeller() if args.trace else None)
    return f"{len(photos)} photos and {len(drawings)} drawings"
