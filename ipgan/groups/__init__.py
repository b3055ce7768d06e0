"""Who is in a group picture, from one photo or several, and how each is drawn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..errors import IpganError
from ..export.saved_settings import SHAPE, UNIQUE, Document, Person
from ..faces import subject
from ..images import Photo, PhotoSource, open_photo
from ..pages import Page, check_headcount, draw_page
from ..settings import SUBJECT, Range, Settings, check_face, quote

if TYPE_CHECKING:
    from PIL import Image

    from ..caricaturist import Caricaturist
    from ..faces import Face
    from ..portrait import Portrait


@dataclass(frozen=True)
class Member:
    """Someone who is asked for."""

    photo: int = 0
    """A place in the list of photos."""
    face: int | str = SUBJECT
    own: Mapping[str, Any] = field(default_factory=dict)
    """Their own values of any of the settings in `SHAPE`."""


@dataclass(frozen=True)
class Sitter:
    """Someone who was found."""

    photo: int
    face: int
    portrait: Portrait
    settings: Settings


def gather(
    artist: Caricaturist,
    photos: Sequence[PhotoSource],
    settings: Settings | None = None,
    members: Sequence[Member] = (),
    labels: Sequence[str] | None = None,
) -> list[Sitter]:
    """`members` in order, and then everyone in each other photo, from left to right.

    What is `UNIQUE` in `settings` goes to the first person. `labels` name the photos in errors.
    """
    settings = settings or Settings()
    check_headcount(max(len(photos), len(members)), at_least=True)
    if not isinstance(settings.style, str | int | None):
        settings = settings.updated({"style": open_photo(settings.style)})
    labels = labels or [f"Photo {index}" for index in range(len(photos))]
    found = [_faces(artist, photo, label) for photo, label in zip(photos, labels, strict=True)]

    places, chosen = Range(0, len(photos) - 1, 1, ""), []
    for member in members:
        place = int(places.check("A person's photo", member.photo))
        chosen.append((place, _number(member.face, *found[place], labels[place]), member.own))
    for place in sorted(set(range(len(photos))) - {place for place, _, _ in chosen}):
        lefts = [face.box[0] for face in found[place][1]]
        chosen += [(place, n, {}) for n in sorted(range(len(lefts)), key=lefts.__getitem__)]
    check_headcount(len(chosen))

    others = settings.updated({name: getattr(Settings, name) for name in UNIQUE})
    each = [_with(others if n else settings, own) for n, (_, _, own) in enumerate(chosen)]
    return [
        Sitter(place, face, artist.prepare(found[place][0], found[place][1][face]), own)
        for (place, face, _), own in zip(chosen, each, strict=True)
    ]


def draw_group(sitters: Sequence[Sitter], page: Page | None = None) -> Image.Image:
    return draw_page([(sitter.portrait, sitter.settings) for sitter in sitters], page)


def saved_people(sitters: Sequence[Sitter], fingerprints: Sequence[str]) -> tuple[Person, ...]:
    """A document's `group`, given the fingerprint of each photo."""
    return tuple(Person(fingerprints[each.photo], each.face, each.settings) for each in sitters)


def saved_members(document: Document, fingerprints: Sequence[str]) -> list[Member]:
    """The people of a saved group. With none of its photos, there are none."""
    known = [person for person in document.group if person.photo in fingerprints]
    if known and len(known) < len(document.group):
        raise IpganError("The saved group has people from a photo that is not among these.")
    return [
        Member(fingerprints.index(p.photo), p.face, {n: getattr(p.settings, n) for n in SHAPE})
        for p in known
    ]


def _faces(artist: Caricaturist, source: PhotoSource, label: str) -> tuple[Photo, list[Face]]:
    try:
        photo = open_photo(source)
        # With no face, asking for one raises the usual error.
        return photo, artist.find_faces(photo) or [artist.prepare(photo).face]
    except IpganError as error:
        raise type(error)(f"{label}: {error}") from None


def _number(face: object, photo: Photo, faces: list[Face], label: str) -> int:
    number = subject(faces, photo.size) if check_face(face) == SUBJECT else check_face(face)
    if not isinstance(number, int) or number >= len(faces):
        raise IpganError(f"{label} has faces 0 to {len(faces) - 1}, and no face {quote(face)}.")
    return number


def _with(settings: Settings, own: Mapping[str, Any]) -> Settings:
    for name in own:
        if name not in SHAPE:
            raise IpganError(f"A person has their own {', '.join(SHAPE)}, but not {quote(name)}.")
    return settings.updated(own)
