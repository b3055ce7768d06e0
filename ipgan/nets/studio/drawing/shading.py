"""The marks with which each manner models the skin, under the features."""

from __future__ import annotations

import numpy as np
from matplotlib.path import Path

from ....vector.canvas import Colour
from ....vector.curves import Curve, Values, arc, circle, tangents
from ..analysis.shading import lit_side
from ..analysis.view import both_sides
from ..colour import BLACK, LUMA, WHITE, luma, mix
from ..styles import Manner
from ..subject import Subject
from .brushes import chisels, dab, hatches, scattered
from .pen import SHADOW_RATES, Pen, toned
from .underpainting import Underpainting

_SLANT = np.exp(-0.95j)
"""The way a right hand hatches."""
_CHEEKS = [50, 280]
_NOSE_FLANK = (193, 122, 188, 174, 198, 131)
_ROSE, _COOL = np.array([0.05, -0.028, 0.005]), np.array([-0.04, 0.008, 0.05])
"""Shifts of hue that leave the brightness alone."""


def draw_shading(pen: Pen, subject: Subject, under: Underpainting, face: Path) -> None:
    rng = np.random.default_rng(subject.seed)
    match pen.manner:
        case Manner.PAINT:
            _paint(pen, subject, under, face, rng)
        case Manner.PENCIL:
            _hatch(pen, subject, under, face, rng)
        case Manner.MARKER:
            _marker(pen, subject, under, face, rng)
        case Manner.CARTOON | Manner.BRUSH_PEN:
            _flat(pen, subject, under, face)
            # A flat face needs its whole edge drawn, hairline too.
            pen.outline(subject.geometry.face, subject.palette.skin, 0.6)


def _on(under: Underpainting, guide: str, spacing: float, rng: np.random.Generator) -> Curve:
    points = scattered(under.reach, spacing, rng)
    return points[under.guide(guide, points) > 0.9]


def _rosy(under: Underpainting) -> Colour:
    """The cheeks' colour, redder and as light."""
    cheek = under.colour(under.subject.geometry.mesh[_CHEEKS]).max(0)
    rosy = np.minimum(cheek * np.exp(4 * _ROSE), 1)
    return rosy + 1.3 * (luma(cheek) - luma(rosy))


def _paint(
    pen: Pen, subject: Subject, under: Underpainting, face: Path, rng: np.random.Generator
) -> None:
    """Broad dabs of broken colour, then small ones for the accents."""
    boldness = pen["brush"] * (1 - 0.35 * subject.attributes["child"])
    for spacing, length, width, fine in ((0.066, 0.085, 0.03, False), (0.03, 0.034, 0.012, True)):
        points = _on(under, "face", spacing, rng)
        way = under.flow(points, _SLANT) * np.exp(0.15j * rng.normal(size=len(points)))
        around = points + 0.04 * way * np.array([[1], [-1], [1j], [-1j]])
        light = (under.colour(around.ravel()) @ LUMA).reshape(4, -1)
        detail = np.abs(np.log((light + BLACK) / (under.colour(points) @ LUMA + BLACK))).mean(0)
        # The brush is smaller where there is more to describe.
        size = np.interp(detail, (0.03, 0.14), (1, 0.8 if fine else 0.45))
        order = detail.argsort()[-len(points) // 6 :] if fine else (-size).argsort(kind="stable")
        points, way, size = points[order], way[order], size[order]
        centres, axes = under.placed(points, way * length * size)
        colours = _broken(pen, under, points, boldness, rng)
        opacity = 0.2 + (0.4 if fine else 0.6) * boldness
        dab(pen.canvas, centres, axes, width * size * pen.scale, colours, opacity, face)


def _broken(
    pen: Pen, under: Underpainting, points: Curve, amount: float, rng: np.random.Generator
) -> Values:
    """The colours at `points`, each mixed afresh: rosier on the cheeks, and cooler in the light."""
    colours, (tone, rose, cool) = under.colour(points), rng.normal(size=(3, len(points), 1))
    rose = 0.2 + 0.3 * rose + 0.5 * under.guide("blush", points)[:, None]
    cool = 0.25 * cool - 2.2 * under.shade(points)[:, None].clip(-0.3, 0.3)
    hues = (rose * _ROSE + cool * _COOL) * (0.3 + 1.4 * pen["chroma"] + 0.8 * pen["tinge"])
    spread = 0.075 - 0.06 * luma(under.subject.palette.skin) + 0.015 * pen["tinge"]
    return colours * np.exp(amount * (spread * tone * SHADOW_RATES + hues))


def _hatch(
    pen: Pen, subject: Subject, under: Underpainting, face: Path, rng: np.random.Generator
) -> None:
    """Runs of strokes that turn with the form, crossed where the shadow deepens."""
    ink = pen.ink(subject.palette.skin)
    for least, spacing, turn in ((0.2, 0.045, 0.0), (0.55, 0.05, 0.9)):
        points = _on(under, "face", spacing, rng)
        points = points[under.shade(points) > least]
        way = under.flow(points, _SLANT) + 0.8 * _SLANT
        centres, axes = under.placed(points, way / np.abs(way) * np.exp(1j * turn) * 0.042)
        colours = np.tile(ink, (len(points), 1))
        pen.canvas.stamp(hatches(4, 0.3), centres, axes, 0.022 * pen.scale, colours, 0.3, face)


def _marker(
    pen: Pen, subject: Subject, under: Underpainting, face: Path, rng: np.random.Generator
) -> None:
    """See-through passes that darken where they overlap."""
    skin, points = subject.palette.skin, _on(under, "face", 0.05, rng)
    shade, blush = under.shade(points), under.guide("blush", points)
    for chosen, colour, opacity, length, width in (
        (blush > 0.8, _rosy(under), 0.22, 0.07, 0.022),
        (shade > 0.17, toned(skin, -0.24), 0.33, 0.09, 0.026),
    ):
        way = under.flow(points[chosen], _SLANT) + 0.25 * _SLANT
        centres, axes = under.placed(points[chosen], way / np.abs(way) * length)
        colours = np.tile(colour, (len(centres), 1))
        pen.canvas.stamp(chisels(), centres, axes, width * pen.scale, colours, opacity, face)
    # The colour stops short of the line on the lit side.
    loop = subject.geometry.face
    inward = 1j * tangents(loop)
    gap = (
        0.045 * pen.scale * (-lit_side(subject.yaw) * inward.real + 0.3 * inward.imag - 0.5).clip(0)
    )
    pen.canvas.outline(
        loop + inward * (0.5 * gap + 0.5 * pen.width),
        gap,
        mix(skin, WHITE, 0.2 + 0.6 * luma(skin)),
        0.7,
    )


def _flat(pen: Pen, subject: Subject, under: Underpainting, face: Path) -> None:
    """Patches for the cheeks and the features' shadows, and one each for stubble and beard."""
    palette, mesh = subject.palette, subject.geometry.mesh
    if not pen["dots"] and not pen["mono"]:
        oval = circle(0, pen.scale) * (mesh[454] - mesh[234]) / abs(mesh[454] - mesh[234])
        cheeks = mesh[_CHEEKS, None] + 0.075 * oval.real + 0.045j * oval.imag
        pen.canvas.fill(cheeks, _rosy(under), 0.5 * pen["chroma"], face)
    side = int(lit_side(subject.yaw) < 0)
    flank = arc(mesh[both_sides(_NOSE_FLANK)[side]], 2, 12)
    under_nose = arc(mesh[[98, 97, 2, 326, 327]], 2, 12) + 0.008j * pen.scale
    under_lip = arc(mesh[[182, 83, 18, 313, 406]], 2, 12)
    lids = arc(mesh[both_sides((113, 29, 27, 56, 189))], 2, 12)
    shadows = np.stack([flank, under_nose, under_lip, *lids])
    widths = pen.scale * np.array([[0.045], [0.034], [0.03], [0.035], [0.035]])
    pen.canvas.stroke(shadows, widths, toned(palette.skin, -0.12 - 0.1 * pen["cel"]), 1, face)
    for level, opacity in ((0.22, 0.25), (0.6, 0.9)):
        if loops := under.outlines("beard", level):
            pen.canvas.fill(_toothed(loops, under), palette.beard, opacity, face)


def _toothed(loops: list[Curve], under: Underpainting) -> Curve:
    toothed = [
        loop + 0.008 * (1j * tangents(loop) + 1j) * (np.arange(len(loop)) % 3 - 1) for loop in loops
    ]
    # Repeating a last point gives the loops one length, so that holes are cut from their shape.
    longest = max(map(len, loops))
    shapes = np.stack([np.pad(loop, (0, longest - len(loop)), "edge") for loop in toothed])
    return under.carry(shapes.ravel()).reshape(shapes.shape)
