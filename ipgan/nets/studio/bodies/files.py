"""Reads a body's file into pieces that are ready to draw. docs/bodies.md describes the format."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from .... import bundled
from ....errors import IpganError
from ....vector.curves import Carry, Curve, Values, area, as_curve, as_pairs
from . import shapes
from .builds import Build
from .paints import FROM_CLOTHES, check_paint

LAYERS = ("back", "body", "front", "hat")
_OUTLINES = {"shapes", "ovals", "limbs", "tubes"}
_STROKES = ("lines", "folds", "shines")
_PIECE_KEYS = {*_OUTLINES, *_STROKES, "paint", "layer", "patches", "shadows", "open", "apart"}
_PIECE_KEYS |= {"outline", "opacity", "flat"}
_PART_KEYS = {"parts", "paint", "layer", "at", "turn", "size", "flip", "joins"}
_GIVEN = "given"
"""In a part, the paint of the entry that uses it."""
_OPEN_FADE = 0.45
"""The share of an `open` circle's radius over which the outline comes back."""


@dataclass(frozen=True)
class Piece:
    """One shape of one paint, and what is drawn on it."""

    loops: list[Curve]
    weight: float
    """Of its outline."""
    openings: list[tuple[complex, float]]
    """The centre and the radius of each circle in which it has no outline."""
    paint: str
    layer: str
    opacity: float
    flat: bool
    patches: list[tuple[str, Curve]]
    shadows: list[Curve]
    lines: Curve
    folds: Curve
    shines: Curve
    joined: bool = False
    """Whether it is also part of an earlier piece, and so need be drawn only if that is hidden."""

    @cached_property
    def edges(self) -> list[Values]:
        """For each point of `loops`, 1 where it is outlined and 0 where the piece is open."""
        edges = [np.ones(len(loop)) for loop in self.loops]
        for centre, radius in self.openings:
            for loop, edge in zip(self.loops, edges, strict=True):
                edge *= np.clip((np.abs(loop - centre) / radius - 1) / _OPEN_FADE, 0, 1)
        return edges

    @cached_property
    def depth(self) -> float:
        """About half its width, from which it is shaded; 0 if it is flat."""
        around = sum(np.abs(np.diff(loop)).sum() for loop in self.loops)
        return 0 if self.flat else sum(map(area, self.loops)) / around


@dataclass(frozen=True, eq=False)
class Body:
    pieces: tuple[Piece, ...]
    """From the back to the front."""
    clothes: str
    """The paint of its clothes, unless the user chooses one."""
    floor: Curve
    """The two ends of its shadow on the floor."""

    @cached_property
    def paints(self) -> list[str]:
        """All that it uses."""
        patches = (paint for piece in self.pieces for paint, _ in piece.patches)
        return sorted({*patches, *(piece.paint for piece in self.pieces)})

    def loops(self, *layers: str) -> list[Curve]:
        """The outlines of the pieces in `layers`."""
        return [loop for piece in self.pieces if piece.layer in layers for loop in piece.loops]


@dataclass(frozen=True)
class _Frame:
    """What a part takes from the entry that uses it."""

    carry: Carry
    size: float
    limbs: float
    paint: str = "clothes"
    layer: str = "body"


@lru_cache(maxsize=64)
def load_body(name: str, build: Build, looks_left: bool = False) -> Body:
    """The body in the file `name`.toml, in `build`, which has still to be scaled by its size.

    One that `turns` is drawn facing right, and is mirrored under a head that `looks_left`.
    """
    path = bundled.BODIES / f"{name}.toml"
    try:
        entries = _read(path, {"about", "clothes", "floor", "turns", "piece"})
        mirrored = looks_left and entries.get("turns", False)

        def carry(points: Curve) -> Curve:
            return build.moved(-points.conj() if mirrored else points)

        pieces = tuple(_pieces(entries["piece"], _Frame(carry, 1, build.limbs)))
        clothes = check_paint(entries.get("clothes", "own"))
        if clothes.startswith(FROM_CLOTHES):
            raise ValueError(f"clothes cannot be {clothes!r}, which follows from them")
        floor = carry(shapes.strokes([entries["floor"]])[0, [0, -1]])
    except KeyError as error:
        raise IpganError(f"The body file {path.name} lacks {error}.") from None
    except (AttributeError, OSError, RecursionError, TypeError, ValueError) as error:
        raise IpganError(f"The body file {path.name} cannot be drawn: {error}.") from None
    return Body(pieces, clothes, floor)


def _read(path: Path, keys: set[str]) -> dict[str, Any]:
    return _checked(tomllib.loads(path.read_text("utf-8-sig")), keys)


def _checked(entry: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    if unknown := entry.keys() - keys:
        raise ValueError(f"{min(unknown)!r} is not one of {', '.join(sorted(keys))}")
    return entry


def _pieces(entries: list[dict[str, Any]], outer: _Frame) -> list[Piece]:
    pieces: list[Piece] = []
    for entry in entries:
        paint, layer = _paint(entry.get("paint", _GIVEN), outer), entry.get("layer", outer.layer)
        if layer not in LAYERS:
            raise ValueError(f"layer must be one of {', '.join(LAYERS)}")
        frame = replace(outer, paint=paint, layer=layer)
        if layer == "hat" != outer.layer:
            frame = replace(frame, carry=np.asarray, limbs=1)
        if "parts" in entry:
            frame = _placed(_checked(entry, _PART_KEYS), frame)
            parts = [
                _read(bundled.BODIES / "parts" / f"{n}.toml", {"piece"}) for n in entry["parts"]
            ]
            added = [piece for part in parts for piece in _pieces(part["piece"], frame)]
            if entry.get("joins"):
                _join(pieces, added)
            pieces += added
            continue
        groups = _outlines(_checked(entry, _PIECE_KEYS), frame)
        if not groups:
            raise ValueError(f"a piece needs parts, or one of {', '.join(sorted(_OUTLINES))}")
        for group in groups if entry.get("apart") else [[s for each in groups for s in each]]:
            pieces.append(_piece(entry, shapes.merged(group), frame, outer))
    return pieces


def _join(earlier: list[Piece], added: list[Piece]) -> None:
    """Grow the first skin of `added` onto the skin that it touches, so that a wrist has no seam."""
    hand = next((n for n, piece in enumerate(added) if piece.paint == "skin"), None)
    arms = [n for n, piece in enumerate(earlier) if piece.paint == "skin" and not piece.joined]
    if hand is None or not arms:
        raise ValueError("a part that joins needs skin, and skin before it")
    own = added[hand]
    nearest = min(arms, key=lambda n: _gap(earlier[n], own))
    arm = earlier[nearest]
    strokes: dict[str, Any] = {
        key: np.vstack([getattr(arm, key), getattr(own, key)]) for key in _STROKES
    }
    loops = shapes.merged(arm.loops + own.loops)
    earlier[nearest] = replace(arm, loops=loops, weight=(arm.weight + own.weight) / 2, **strokes)
    added[hand] = replace(own, joined=True)


def _gap(first: Piece, second: Piece) -> float:
    return np.abs(np.concatenate(first.loops)[:, None] - np.concatenate(second.loops)).min()


def _placed(entry: dict[str, Any], frame: _Frame) -> _Frame:
    """A part that is put `at` a point keeps its shape in any build."""
    across, down = np.broadcast_to(entry.get("size", 1.0), 2).astype(float)
    turn = np.exp(1j * np.radians(entry.get("turn", 0)))
    side = -1 if entry.get("flip") else 1

    def posed(points: Curve) -> Curve:
        return turn * (side * across * points.real + 1j * down * points.imag)

    size = frame.size * np.sqrt(across * down)
    if "at" not in entry:
        return replace(frame, carry=lambda points: frame.carry(posed(points)), size=size)
    at = as_curve(shapes.parsed(entry["at"], 2)[0][0])
    origin, growth = frame.carry(at), frame.limbs**0.35
    right, below = (frame.carry(at + step) - origin for step in (1, 1j))
    mirrored = (right.conjugate() * below).imag < 0
    axis = -1j * below / abs(below) * frame.size * growth

    def carry(points: Curve) -> Curve:
        return origin + axis * (-posed(points).conj() if mirrored else posed(points))

    return replace(frame, carry=carry, size=size * growth, limbs=1)


def _outlines(entry: dict[str, Any], frame: _Frame) -> list[list[Curve]]:
    """For each outline that `entry` gives, the shapes that make it."""
    groups = [[frame.carry(shapes.loop(text))] for text in _texts(entry, "shapes")]
    groups += [[frame.carry(shapes.oval(text))] for text in _texts(entry, "ovals")]
    for key in ("limbs", "tubes"):
        for text in _texts(entry, key):
            joints, corners = shapes.parsed(text, 3)
            widths = joints[:, 2] * frame.size * (frame.limbs if key == "limbs" else 1)
            joints = np.column_stack([as_pairs(frame.carry(as_curve(joints))), widths])
            groups.append(shapes.limb(joints, corners, key == "tubes"))
    return groups


def _piece(entry: dict[str, Any], loops: list[Curve], frame: _Frame, outer: _Frame) -> Piece:
    circles = shapes.parsed(entry["open"], 3)[0] if "open" in entry else np.zeros((0, 3))
    centres, radii = frame.carry(as_curve(circles)), circles[:, 2] * frame.size * frame.limbs
    lines, folds, shines = (frame.carry(shapes.strokes(_texts(entry, key))) for key in _STROKES)
    patches = entry.get("patches", {})
    return Piece(
        loops=loops,
        weight=float(entry.get("outline", 1)),
        openings=list(zip(centres, radii, strict=True)),
        paint=frame.paint,
        layer=frame.layer,
        opacity=float(entry.get("opacity", 1)),
        flat=bool(entry.get("flat")),
        patches=[
            (_paint(paint, outer), frame.carry(shapes.loop(text)))
            for paint in patches
            for text in _texts(patches, paint)
        ],
        shadows=[frame.carry(shapes.loop(text)) for text in _texts(entry, "shadows")],
        lines=lines,
        folds=folds,
        shines=shines,
    )


def _texts(entry: dict[str, Any], key: str) -> list[str]:
    """The curves under `key`, which semicolons part."""
    return [text.strip() for text in entry.get(key, "").split(";") if text.strip()]


def _paint(paint: str, frame: _Frame) -> str:
    if paint.startswith(_GIVEN):
        change = paint.removeprefix(_GIVEN)
        paint = frame.paint.split("+")[0].split("-")[0] + change if change else frame.paint
    return check_paint(paint)
