"""What the page sends with every request. The page holds all of a visit's state."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..errors import IpganError
from ..images import PhotoSource
from ..layouts.output import Output
from ..settings import Settings


@dataclass(frozen=True)
class PageRequest:
    photo: object
    """An example's number or an upload's name."""
    settings: Settings
    output: Output
    view: str

    @classmethod
    def read(cls, message: Any, reference: Callable[[str], PhotoSource]) -> PageRequest:
        """Validate a message, or its JSON. `reference` opens the upload that sets the style."""
        try:
            message = json.loads(message) if isinstance(message, str) else message
            values = dict(message.get("settings", {}))
            # JavaScript's numbers would round a long seed.
            if isinstance(seed := values.get("noise_seed"), str):
                values["noise_seed"] = int(seed)
            if message.get("reference"):
                values["style"] = reference(str(message["reference"]))
            output = Output(**message.get("output", {}))
            settings = Settings().updated(values)
            return cls(message.get("photo"), settings, output, str(message.get("view")))
        except (AttributeError, RecursionError, TypeError, ValueError):
            raise IpganError("The request was not understood; reload the page.") from None


def one_face(output: Output) -> int | str:
    if output.face == "all":
        raise IpganError("face must be a whole number here; a batch draws all the faces.")
    return output.face


def for_page(settings: Settings) -> dict[str, Any]:
    """`settings` as the page holds them. It keeps a reference picture apart, as a file."""
    style = str(settings.style) if isinstance(settings.style, str | int) else None
    return {**vars(settings), "style": style, "noise_seed": str(settings.noise_seed)}
