"""The `ipgan` command's arguments. Nothing slow is imported until they have been checked."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ..errors import IpganError
from ..io.formats import DPI
from ..io.paper import MARGIN, ORIENTATION_HELP, PAGE_HELP
from ..layouts import FORMAT_HELP, LAYOUTS
from ..settings import BACKDROPS, BODY_HELP, FONT_HELP, RANGES, WORDS, Settings


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see '{self.prog} --help'.\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Exit with 0 on success, 1 if anything failed, 2 for bad usage and 130 if interrupted."""
    arguments = _parser().parse_args(argv)
    try:
        from . import commands

        return getattr(commands, arguments.command)(arguments)
    except IpganError as error:
        print(f"ipgan: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # As under `| head`. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="ipgan", description="Turn photos into caricatures, offline.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    draw = command("draw", "Draw caricatures of photos, or of the photos in folders")
    draw.add_argument("photos", nargs="+", type=Path, metavar="PHOTO", help="A photo or a folder")
    _add_output(draw)
    _add_settings(draw)
    _add_words(draw)
    _add_group(draw)
    faces = command("faces", "List the faces in a photo, largest first")
    faces.add_argument("photo", type=Path, metavar="PHOTO")
    faces.add_argument("--json", action="store_true", help="Print boxes and landmarks as JSON")
    styles = command("styles", "List the named styles; the first is the default")
    app = command("app", "Open the app in the browser")
    for each in (draw, faces, styles, app):
        model = each.add_argument_group("model")
        model.add_argument("--weights", help="A safetensors file or a Hub repo id")
        if each is not styles:
            model.add_argument("--device", help="cpu, cuda or mps (default: cuda, or else cpu)")
            model.add_argument("--finder", default="mtcnn", help="mtcnn (default) or fan")
    return parser


def _add_output(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add(
        "-o",
        "--out",
        default="caricatures",
        help="A folder, or for one picture a file such as me.png (default: caricatures)",
    )
    add("--overwrite", action="store_true", help="Replace earlier outputs; photos never are")
    add(
        "--face",
        metavar="N",
        help="subject (default), a face's number from 0 for the largest, or all",
    )
    add(
        "--layout",
        metavar="NAME",
        help="; ".join(f"{name}: {layout.help}" for name, layout in LAYOUTS.items())
        + " (default: portrait)",
    )
    add("--format", metavar="NAME", help=f"{FORMAT_HELP} (default: OUT's ending, or the first)")
    add("--dpi", type=number, metavar="N", help=DPI.help)
    add("--page", metavar="NAME", help=PAGE_HELP)
    add("--orientation", metavar="WAY", help=ORIENTATION_HELP)
    add("--margin", type=number, metavar="MM", help=MARGIN.help)


def _add_words(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("words").add_argument
    for name, words in WORDS.items():
        add(f"--{name}", metavar="TEXT", help=words.help)
    add("--font", type=Path, metavar="FILE", help=FONT_HELP)


def _add_group(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("with --layout group").add_argument
    add("--names", nargs="+", metavar="NAME", help="One for each person, in reading order")
    add("--bodies", nargs="+", metavar="BODY", help="Bodies for the people to take in turn")
    add(
        "--person",
        dest="people",
        action="append",
        nargs="+",
        metavar=("PHOTO[:FACE]", "SETTING=VALUE"),
        help="The next person, and their own settings; may be repeated. A photo that no "
        "--person names gives everyone in it",
    )


def _add_settings(parser: argparse.ArgumentParser) -> None:
    """A flag that is not given stays None, so that a settings file can fill it."""
    add = parser.add_argument_group("drawing").add_argument
    add("--style", help="A name from 'ipgan styles', any integer seed, or a reference picture")
    for name, allowed in RANGES.items():
        limits = f"{allowed.low:g} to {allowed.high:g}, default {getattr(Settings, name):g}"
        add(f"--{name}", type=number, metavar="X", help=f"{allowed.help} ({limits})")
    add("--noise-seed", "--noise_seed", type=int, metavar="N", help="Which way the noise strays")
    add("--backdrop", help=f"{', '.join(BACKDROPS)}, or a colour such as '#ffcc00'")
    for name, summary in BODY_HELP.items():
        add(f"--{name}", help=f"{summary} (default: {getattr(Settings, name)})")
    add(
        "--edit",
        dest="edits",
        action="append",
        nargs=3,
        type=number,
        metavar=("POINT", "X", "Y"),
        help="Move a control point by X and Y, where the crop is 2 wide; may be repeated",
    )
    add("--settings", type=Path, metavar="FILE", help="Start from saved settings; flags win")
    add("--save-settings", type=Path, metavar="FILE", help="Save the settings as JSON")


def number(text: str) -> float:
    """An int where the text is whole, so that an error shows the value as it was typed."""
    return int(text) if text.lstrip("-").isdecimal() else float(text)
