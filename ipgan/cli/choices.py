"""What `ipgan draw` is asked for: saved settings, under the flags that were given."""

from __future__ import annotations

import dataclasses
import json
import os
import re
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import IpganError
from ..export.saved_settings import EXPORT, SHAPE, UNIQUE, Document
from ..images import open_photo
from ..io.files import identity
from ..io.formats import check_format
from ..layouts import LAYOUTS
from ..layouts.output import Output
from ..settings import SUBJECT, Settings, quote
from . import number

if TYPE_CHECKING:
    from ..groups import Member, Sitter

_FILE_ENDING = re.compile(r"\.(?=\d*[a-z])[a-z\d]{1,5}$", re.IGNORECASE)
"""Dates and versions, as in `2024.05`, are no ending."""


def file_ending(arguments: Namespace) -> str | None:
    """The ending of OUT, or None if that is a folder."""
    found = None if os.path.isdir(arguments.out) else _FILE_ENDING.search(arguments.out)
    return found[0] if found else None


def chosen_settings(arguments: Namespace, saved: Document) -> Settings:
    given = _given(arguments, [field.name for field in dataclasses.fields(Settings)])
    if arguments.style and set(arguments.style) & {".", "/", os.sep}:
        try:
            given["style"] = Path(arguments.style)
            open_photo(given["style"])
        except IpganError as error:
            raise IpganError(f"--style {arguments.style}: {error}") from None
    return saved.settings.updated(given)


def chosen_output(arguments: Namespace, saved: Document) -> Output:
    """Saved export choices hold only for the layout that they were saved with."""
    same = arguments.layout in (None, saved.export.get("layout", Output.layout))
    choices = {**(saved.export if same else {}), **_given(arguments, EXPORT)}
    face = saved.face if arguments.face is None else arguments.face
    output = Output(face=face, **choices)
    if _given(arguments, ("people", "names", "bodies")) and not LAYOUTS[output.layout].gathers:
        raise IpganError("--person, --names and --bodies need --layout group.")
    if not (ending := file_ending(arguments)):
        return output
    allowed = (output.format,) if arguments.format else LAYOUTS[output.layout].formats
    try:
        return dataclasses.replace(output, format=check_format(ending, allowed))
    except IpganError as error:
        raise IpganError(f"{error} For a folder, write -o {arguments.out}/") from None


def chosen_members(
    arguments: Namespace, saved: Sequence[Member], photos: Sequence[Path]
) -> list[Member]:
    """Those of `--person`, or else the `saved` ones under the flags."""
    from ..groups import Member

    flags = _given(arguments, SHAPE)
    shared = {name: value for name, value in flags.items() if name not in UNIQUE}
    return [
        Member(*_who(who, photos), dict(map(_assignment, own)))
        for who, *own in arguments.people or ()
    ] or [
        dataclasses.replace(member, own={**member.own, **(shared if place else flags)})
        for place, member in enumerate(saved)
    ]


def dressed(arguments: Namespace, sitters: Sequence[Sitter]) -> list[Sitter]:
    """`sitters` under `--names` and `--bodies`."""
    if arguments.names and len(arguments.names) != len(sitters):
        raise IpganError(f"--names has {len(arguments.names)} for a group of {len(sitters)}.")
    lists = {"name": arguments.names, "body": arguments.bodies}

    def own(place: int) -> dict[str, str]:
        return {name: values[place % len(values)] for name, values in lists.items() if values}

    return [
        dataclasses.replace(sitter, settings=sitter.settings.updated(own(place)))
        for place, sitter in enumerate(sitters)
    ]


def _given(arguments: Namespace, names: Sequence[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def _who(text: str, photos: Sequence[Path]) -> tuple[int, str]:
    """`a.jpg` is that photo's subject, and `a.jpg:1` its face 1."""
    files = [identity(photo) for photo in photos]
    for path, _, face in ((text, "", SUBJECT), text.rpartition(":")):
        if (file := identity(path)) and file in files:
            return files.index(file), face
    raise IpganError(f"--person must start with one of the photos, not {quote(text)}.")


def _assignment(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise IpganError(f"--person takes a photo and then SETTING=VALUE, not {quote(text)}.")
    name = name.replace("-", "_")
    if not isinstance(getattr(Settings, name, ""), str):
        with suppress(RecursionError, ValueError):  # The setting's own check then says more.
            return name, json.loads(value) if name == "edits" else number(value)
    return name, value
