"""What each `ipgan` command does. Results go to standard output, and problems to standard error."""

from __future__ import annotations

import dataclasses
import json
import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from ..batch import Listing, Outcome, draw_batch, find_photos, render
from ..errors import IpganError
from ..export.saved_settings import dump_settings, load_settings
from ..images import open_photo
from ..io.files import write_bytes
from ..io.formats import check_format
from ..layouts import LAYOUTS
from ..layouts.output import Output
from ..settings import SUBJECT, Settings

if TYPE_CHECKING:
    from ..caricaturist import Caricaturist

_FILE_ENDING = re.compile(r"\.(?=\d*[a-z])[a-z\d]{1,5}$", re.IGNORECASE)
"""Dates and versions, as in `2024.05`, are no ending."""


def draw(arguments: Namespace) -> int:
    settings, face = _settings(arguments)
    out = Path(arguments.out)
    one_file = None if os.path.isdir(out) else _FILE_ENDING.search(arguments.out)
    output = Output(arguments.layout, face, arguments.format or "", arguments.dpi)
    if one_file:
        output = _with_ending(output, one_file[0], arguments)
    listing = find_photos(arguments.photos, out)
    for path, why in listing.skipped.items():
        _note(f"{path} is skipped: {why}.")
    if not (photos := listing.photos):
        raise IpganError("There are no photos to draw.")
    inputs = [*photos, Path(arguments.style or "")]
    if arguments.save_settings:
        if arguments.save_settings == out:
            raise IpganError(f"{out} cannot hold both the picture and the settings.")
        _check_target(arguments.save_settings, inputs, arguments.overwrite)

    if one_file:
        if len(photos) > 1 or output.each_face:
            raise IpganError(f"Several pictures cannot share the file {out}; give -o a folder.")
        _check_target(out, inputs, arguments.overwrite)
        photo = open_photo(photos[0])
        warnings: list[str] = []
        (data,) = render(_artist(arguments), photo, settings, output, warnings)
        _say(write_bytes(out, data, arguments.overwrite))
        _warn(photos[0], warnings)
        failures = 0
    else:
        failures = _draw_into(out, listing, settings, output, arguments)
    if arguments.save_settings and failures < len(photos):
        text = dump_settings(settings, output.face)
        write_bytes(arguments.save_settings, text.encode(), arguments.overwrite)
    return 1 if failures else 0


def faces(arguments: Namespace) -> int:
    photo = open_photo(arguments.photo)
    found = _artist(arguments).find_faces(photo)
    if arguments.json:
        print(json.dumps([dataclasses.asdict(face) for face in found]))
    elif not found:
        print("No face was found.")
    else:
        print("face   left    top  right bottom  score")
        for index, face in enumerate(found):
            print(f"{index:4}", *(f"{edge:6.0f}" for edge in face.box), f"{face.score:6.3f}")
    return 0


def styles(arguments: Namespace) -> int:
    from ..nets.checkpoints import load_model

    print("\n".join(load_model(arguments.weights).styles) or "Any integer seed; no named styles.")
    return 0


def app(arguments: Namespace) -> int:
    from ..ui import launch

    launch(_artist(arguments))
    return 0


def _artist(arguments: Namespace) -> Caricaturist:
    from ..caricaturist import Caricaturist

    return Caricaturist.load(arguments.weights, arguments.device, arguments.finder)


def _settings(arguments: Namespace) -> tuple[Settings, int | str]:
    settings, face = (
        load_settings(arguments.settings) if arguments.settings else (Settings(), SUBJECT)
    )
    flags = {field.name: getattr(arguments, field.name) for field in dataclasses.fields(Settings)}
    if arguments.style and set(arguments.style) & {".", "/", os.sep}:
        try:
            flags["style"] = Path(arguments.style)
            open_photo(flags["style"])
        except IpganError as error:
            raise IpganError(f"--style {arguments.style}: {error}") from None
    given = {name: value for name, value in flags.items() if value is not None}
    return settings.updated(given), face if arguments.face is None else arguments.face


def _with_ending(output: Output, ending: str, arguments: Namespace) -> Output:
    """`output` in the format that a file's ending stands for, which `--format` must agree with."""
    allowed = (output.format,) if arguments.format else LAYOUTS[output.layout].formats
    try:
        return dataclasses.replace(output, format=check_format(ending, allowed))
    except IpganError as error:
        raise IpganError(f"{error} For a folder, write -o {arguments.out}/") from None


def _draw_into(
    folder: Path, listing: Listing, settings: Settings, output: Output, arguments: Namespace
) -> int:
    """Returns how many photos failed."""
    if os.path.isfile(folder):
        raise IpganError(f"{folder} is a file; give -o a folder or a picture's name.")
    artist, photos = _artist(arguments), listing.photos
    outcomes = draw_batch(
        artist, photos, folder, settings, output, arguments.overwrite, names=listing.names
    )
    failures = 0
    for outcome in tqdm(outcomes, total=len(photos), unit="photo", leave=False, disable=None):
        _report(outcome)
        failures += outcome.error is not None
    if failures and len(photos) > 1:
        _note(f"{failures} of {len(photos)} photos failed.")
    return failures


def _report(outcome: Outcome) -> None:
    for face, path in enumerate(outcome.files):
        _say(path)
        if path.stem not in (outcome.source.stem, f"{outcome.source.stem}-face{face}"):
            _note(f"{outcome.source} is drawn under another name: {path}")
    _warn(outcome.source, outcome.warnings)
    if outcome.error:
        _note(f"{outcome.source}: {outcome.error}")


def _warn(photo: Path, warnings: Iterable[str]) -> None:
    for sentence in warnings:
        _note(f"{photo}: warning: {sentence}")


def _check_target(path: Path, inputs: list[Path], overwrite: bool) -> None:
    if not os.path.exists(path):
        return
    if any(os.path.exists(each) and path.samefile(each) for each in inputs):
        raise IpganError(f"{path} is one of the inputs, which are never overwritten.")
    if not overwrite:
        raise IpganError(f"{path} already exists; choose another name or pass --overwrite.")


def _say(path: Path) -> None:
    """Print a path even where the terminal's encoding lacks some of its letters."""
    encoding = sys.stdout.encoding or "utf-8"
    tqdm.write(str(path).encode(encoding, "backslashreplace").decode(encoding), sys.stdout)


def _note(text: str) -> None:
    tqdm.write(f"ipgan: {text}", sys.stderr)
