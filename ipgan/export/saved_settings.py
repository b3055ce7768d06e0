"""Settings as a JSON file, from which the same photo redraws the same picture."""

from __future__ import annotations

import base64
import dataclasses
import io
import json
from typing import Any

from ..errors import IpganError
from ..images import open_photo, reference_image
from ..io.files import AnyPath, read_bytes
from ..settings import SUBJECT, Settings, check_face, quote

VERSION = 1
MAX_BYTES = 4_000_000


def dump_settings(settings: Settings, face: int | str = SUBJECT) -> str:
    """A reference style is embedded, as the pixels that the style encoder is given."""
    values = {field.name: getattr(settings, field.name) for field in dataclasses.fields(settings)}
    style = values.pop("style")
    if not isinstance(style, str | int | None):
        file = io.BytesIO()
        reference_image(style).save(file, "png")
        style = {"png": base64.b64encode(file.getvalue()).decode()}
    entries = {"ipgan_settings": VERSION, "face": check_face(face), **values, "style": style}
    lines = (f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def load_settings(source: AnyPath | bytes) -> tuple[Settings, int | str]:
    """Read the settings and the face from a path, a file's bytes, or text that starts with "{".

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
    if (version := values.pop("ipgan_settings", VERSION)) not in (VERSION, str(VERSION)):
        raise IpganError(
            f"The settings file has version {quote(version)}, and this IPGAN reads version "
            f"{VERSION}; upgrade IPGAN."
        )
    face = check_face(values.pop("face", SUBJECT))
    if isinstance(values.get("style"), dict | list):
        values["style"] = open_photo(_embedded(values["style"]))
    return Settings().updated(values), face


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in pairs:
        if name in values:
            raise IpganError(f"The settings file gives {quote(name)} twice.")
        values[name] = value
    return values


def _embedded(style: Any) -> bytes:
    try:
        return base64.b64decode(style["png"], validate=True)
    except (KeyError, TypeError, ValueError):
        raise IpganError(
            "The settings file's style must be a name, a seed or an embedded picture."
        ) from None
