"""What each `ipgan` command does. Results go to standard output, and problems to standard error."""

from __future__ import annotations

import dataclasses
import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from tqdm import tqdm

from ..batch import Listing, Outcome, draw_batch, find_photos, render, render_group
from ..batch.naming import OutputNames
from ..errors import IpganError
from ..export.saved_settings import Document, Person, dump_document, fingerprint, load_document
from ..images import open_photo
from ..io.files import read_bytes, write_bytes
from ..layouts import LAYOUTS
from ..layouts.output import Output
from ..limits import MAX_BYTES
from ..settings import Settings
from ..text.fonts import typeset
from .choices import chosen_members, chosen_output, chosen_settings, dressed, file_ending

if TYPE_CHECKING:
    from ..caricaturist import Caricaturist


def draw(arguments: Namespace) -> int:
    saved = load_document(arguments.settings) if arguments.settings else Document()
    settings, output = chosen_settings(arguments, saved), chosen_output(arguments, saved)
    for words in settings.words:  # Before the model is loaded.
        typeset(words, settings.font)
    out, one_file = Path(arguments.out), file_ending(arguments)
    listing = find_photos(arguments.photos, out)
    for path, why in listing.skipped.items():
        _note(f"{path} is skipped: {why}.")
    if not (photos := listing.photos):
        raise IpganError("There are no photos to draw.")
    inputs = [*photos, Path(arguments.style or ""), arguments.font or Path()]
    if arguments.save_settings:
        if arguments.save_settings == out:
            raise IpganError(f"{out} cannot hold both the picture and the settings.")
        _check_target(arguments.save_settings, inputs, arguments.overwrite)
    if one_file:
        _check_target(out, inputs, arguments.overwrite)
    elif os.path.isfile(out):
        raise IpganError(f"{out} is a file; give -o a folder or a picture's name.")

    used, failures = Document(settings, output.face, export=output.choices), 0
    if LAYOUTS[output.layout].gathers:
        if not one_file:
            names = [PurePosixPath(output.layout)]
            out = OutputNames(out, names, output.suffix, inputs, arguments.overwrite).take(0)
        people = _draw_group(out, photos, saved, settings, output, arguments)
        used = dataclasses.replace(used, group=people)
    elif one_file:
        if len(photos) > 1 or output.each_face:
            raise IpganError(f"Several pictures cannot share the file {out}; give -o a folder.")
        photo = open_photo(photos[0])
        warnings: list[str] = []
        (data,) = render(_artist(arguments), photo, settings, output, warnings)
        _say(write_bytes(out, data, arguments.overwrite))
        _warn(photos[0], warnings)
    else:
        failures = _draw_into(out, listing, settings, output, arguments)
    if arguments.save_settings and failures < len(photos):
        write_bytes(arguments.save_settings, dump_document(used).encode(), arguments.overwrite)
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


def _draw_group(
    out: Path,
    photos: Sequence[Path],
    saved: Document,
    settings: Settings,
    output: Output,
    arguments: Namespace,
) -> tuple[Person, ...]:
    """Returns the people who were drawn."""
    from ..groups import gather, saved_members, saved_people
    from ..pages import check_headcount

    check_headcount(len(photos), at_least=True)
    marks = [_fingerprint(photo) for photo in photos]
    members = chosen_members(arguments, saved_members(saved, marks), photos)
    artist = _artist(arguments)
    sitters = gather(artist, photos, settings, members, [str(photo) for photo in photos])
    sitters = dressed(arguments, sitters)
    warnings: list[str] = []
    _say(write_bytes(out, render_group(artist, sitters, output, warnings), arguments.overwrite))
    _warn(out, warnings)
    return saved_people(sitters, marks)


def _fingerprint(photo: Path) -> str:
    try:
        return fingerprint(read_bytes(photo, MAX_BYTES, "photo"))
    except IpganError as error:
        raise IpganError(f"{photo}: {error}") from None


def _draw_into(
    folder: Path, listing: Listing, settings: Settings, output: Output, arguments: Namespace
) -> int:
    """Returns how many photos failed."""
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
