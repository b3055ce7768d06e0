"""What the page sends with every request. The page holds all of a visit's state."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ..errors import IpganError
from ..export.saved_settings import Document
from ..images import PhotoSource
from ..layouts.output import Output
from ..text.fonts import read_font
from .storage import Storage


@dataclass(frozen=True)
class PageRequest:
    photo: object
    """An example's number or an upload's name."""
    document: Document
    output: Output
    view: str
    group: tuple[object, ...]
    """Like `photo`, for each person of the document's group."""

    @classmethod
    def read(
        cls, message: Any, storage: Storage, reference: Callable[[str], PhotoSource]
    ) -> PageRequest:
        """Validate a message. `reference` opens the upload that sets the style."""
        with understood():
            entries = _with_seeds_as(int, message.get("document", {}))
            if message.get("reference"):
                entries["style"] = reference(str(message["reference"]))
            if message.get("font"):
                entries["font"] = read_font(storage.find(message["font"]))
            document = Document.from_entries(entries)
            output = Output(
                face="all" if message.get("everyone") else document.face, **document.export
            )
            group = tuple(message.get("group", ()))
            if group and len(group) != len(document.group):
                raise ValueError("Each person needs a photo.")
            return cls(message.get("photo"), document, output, str(message.get("view")), group)


@contextmanager
def understood() -> Iterator[None]:
    """Around code that takes a message apart."""
    try:
        yield
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise IpganError("The request was not understood; reload the page.") from None


def one_face(output: Output) -> int | str:
    if output.face == "all":
        raise IpganError("face must be a whole number here; a batch draws all the faces.")
    return output.face


def for_page(document: Document) -> dict[str, Any]:
    """`document`'s entries as the page holds them. It keeps a reference style apart, as a file."""
    style = document.settings.style
    named = str(style) if isinstance(style, str | int) else None
    return {**_with_seeds_as(str, document.entries()), "style": named}


def _with_seeds_as(kind: type, entries: dict[str, Any]) -> dict[str, Any]:
    """The page holds seeds as text, since JavaScript's numbers would round a long one."""
    entries = {**entries}
    if "noise_seed" in entries:
        entries["noise_seed"] = kind(entries["noise_seed"])
    for people in entries.keys() & {"others", "group"}:
        entries[people] = [_with_seeds_as(kind, person) for person in entries[people]]
    return entries
