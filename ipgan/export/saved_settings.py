"""Settings as a JSON file, from which the same photo redraws the same picture."""

from __future__ import annotations

import base64
import hashlib
import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import IpganError
from ..images import open_photo, reference_image
from ..io.files import AnyPath, read_bytes
from ..limits import MAX_PEOPLE
from ..settings import FEATURES, SUBJECT, Settings, check_face, quote
from ..text.fonts import cut_down

VERSION = 2
"""Version 1 is the same without `photo`, `others`, `group`, `export` and the later settings."""
MAX_BYTES = 4_000_000
SHAPE = (
    "alpha", "noise", "noise_seed", *FEATURES, "edits", "body", "clothes", "build", "name", "bubble"
)  # fmt: skip
"""The settings that each face has for itself. The rest are shared."""
UNIQUE = ("edits", "name", "bubble")
"""Those of them that suit one face only, and so are never handed on to another."""
EXPORT = ("layout", "format", "dpi", "page", "orientation", "margin")


@dataclass(frozen=True)
class Person:
    """One face of one photo. Its `settings` differ from its document's only in `SHAPE`."""

    photo: str
    face: int
    settings: Settings


@dataclass(frozen=True)
class Document:
    """All that a settings file holds: the face in view, and any others that were worked on."""

    settings: Settings = field(default_factory=Settings)
    face: int | str = SUBJECT
    photo: str | None = None
    """The `fingerprint` of the photo that `face` is in, if it is known."""
    others: tuple[Person, ...] = ()
    export: Mapping[str, Any] = field(default_factory=dict)
    """Keywords of `Output`, which checks their values."""
    group: tuple[Person, ...] = ()
    """The people of a group picture, in order."""

    @classmethod
    def from_entries(cls, entries: Mapping[str, Any]) -> Document:
        """Check a file's entries. A reference style is a picture here, and a font may be bytes."""
        values = dict(entries)
        face, photo = check_face(values.pop("face", SUBJECT)), values.pop("photo", None)
        lists = {name: values.pop(name, []) for name in ("others", "group")}
        export = values.pop("export", {})
        for name, listed in lists.items():
            if not isinstance(listed, list):
                raise IpganError(f"The settings file's {name} must be a list.")
        if (count := len(lists["group"])) > MAX_PEOPLE:
            raise IpganError(f"A group holds up to {MAX_PEOPLE} people, and this one has {count}.")
        if not isinstance(export, dict) or not export.keys() <= set(EXPORT):
            raise IpganError(f"The settings file's export may hold {', '.join(EXPORT)}.")
        if not isinstance(values.get("font"), bytes | None):
            values["font"] = _embedded(values["font"], "sfnt", "font must be an embedded font")
        settings = Settings().updated(values)
        others, group = (tuple(_person(e, settings) for e in each) for each in lists.values())
        photo = None if photo is None else _check_photo(photo)
        return cls(settings, face, photo, others, export, group)

    def entries(self) -> dict[str, Any]:
        """What `from_entries` takes. A font is embedded, cut down to the words that it sets."""
        others, group = (
            [
                {"photo": person.photo, "face": person.face}
                | {name: getattr(person.settings, name) for name in SHAPE}
                for person in people
            ]
            for people in (self.others, self.group)
        )
        optional: dict[str, Any] = {"photo": self.photo, "export": dict(self.export)}
        optional |= {"others": others, "group": group}
        given = {name: value for name, value in optional.items() if value}
        if self.settings.font is not None:
            everyone = (self.settings, *(person.settings for person in self.others + self.group))
            font = cut_down(self.settings.font, (text for one in everyone for text in one.words))
            given["font"] = {"sfnt": base64.b64encode(font).decode()}
        return {"face": check_face(self.face), **vars(self.settings), **given}

    def settings_for(self, face: int | str) -> Settings:
        """For any face of `photo`. One with no shape of its own takes that of the face in view."""
        if face == self.face:
            return self.settings
        for other in self.others:
            if (other.photo, other.face) == (self.photo, face):
                return other.settings
        return self.settings.updated({name: getattr(Settings, name) for name in UNIQUE})


def fingerprint(data: bytes) -> str:
    """Tells a photo's file from any other, and shows nothing of it."""
    return hashlib.sha256(data).hexdigest()[:32]


def dump_settings(settings: Settings, face: int | str = SUBJECT) -> str:
    """A settings file's text, for one face of any photo."""
    return dump_document(Document(settings, face))


def load_settings(source: AnyPath | bytes) -> tuple[Settings, int | str]:
    """The settings and the face in view, from anything that `load_document` reads."""
    document = load_document(source)
    return document.settings, document.face


def dump_document(document: Document) -> str:
    """A reference style is embedded, as the pixels that the style encoder is given."""
    entries = {"ipgan_settings": VERSION, **document.entries()}
    style = entries.pop("style")
    if not isinstance(style, str | int | None):
        file = io.BytesIO()
        reference_image(style).save(file, "png")
        style = {"png": base64.b64encode(file.getvalue()).decode()}
    entries["style"] = style  # Last, as it may be long.
    lines = (f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def load_document(source: AnyPath | bytes) -> Document:
    """Read a path, a file's bytes, or text that starts with "{".

    A setting that is left out takes its default. The file cannot make this open another file.
    """
    if isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("{"):
        source = source.encode(errors="replace")
    try:
        values = json.loads(read_bytes(source, MAX_BYTES, "settings file"), object_pairs_hook=_once)
    except json.JSONDecodeError as error:
        raise IpganError(
            f"The settings file is not valid JSON at line {error.lineno}, column {error.colno}: "
            f"{error.msg.lower()}."
        ) from None
    except (RecursionError, ValueError):
        raise IpganError("The settings file is not JSON text.") from None
    if not isinstance(values, dict):
        raise IpganError('The settings file must hold one JSON object, such as {"alpha": 1.5}.')
    version = values.pop("ipgan_settings", VERSION)
    if not any(version in (known, str(known)) for known in range(1, VERSION + 1)):
        raise IpganError(
            f"The settings file has version {quote(version)}, and this IPGAN reads versions up "
            f"to {VERSION}; upgrade IPGAN."
        )
    if isinstance(values.get("style"), dict | list):
        rule = "style must be a name, a seed or an embedded picture"
        values["style"] = open_photo(_embedded(values["style"], "png", rule))
    return Document.from_entries(values)


def _person(entries: object, shared: Settings) -> Person:
    if not isinstance(entries, dict) or not entries.keys() <= {"photo", "face", *SHAPE}:
        raise IpganError(f"Each of the others may hold photo, face, {', '.join(SHAPE)}.")
    if not isinstance(face := check_face(entries.get("face", 0)), int):
        raise IpganError("Each of the others needs the number of its face.")
    shape = {name: entries.get(name, getattr(Settings, name)) for name in SHAPE}
    return Person(_check_photo(entries.get("photo")), face, shared.updated(shape))


def _check_photo(photo: object) -> str:
    if not isinstance(photo, str) or not re.fullmatch("[0-9a-f]{32}", photo):
        raise IpganError(f"photo must be a fingerprint of 32 hex digits, not {quote(photo)}.")
    return photo


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in pairs:
        if name in values:
            raise IpganError(f"The settings file gives {quote(name)} twice.")
        values[name] = value
    return values


def _embedded(entry: Any, kind: str, rule: str) -> bytes:
    try:
        return base64.b64decode(entry[kind], validate=True)
    except (KeyError, TypeError, ValueError):
        raise IpganError(f"The settings file's {rule}.") from None
