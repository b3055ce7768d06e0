"""Expressions, as moves of the control points on the face."""

from __future__ import annotations

from ..nets.devices import inference
from ..portrait import Portrait
from ..render import shaping
from ..settings import MAX_EDIT_LENGTH, Edit, Settings
from ..vector.curves import as_curve

# Moves are x + iy in widths of the face, with y down. Where a name gives no side, it is the right
# side's move, and the left mirrors it.
EXPRESSIONS: dict[str, dict[str, complex]] = {
    "smile": {"mouth corner": 0.03 - 0.04j, "lower lip": 0.008j, "brow": -0.015j},
    "laugh": {
        "mouth corner": 0.05 - 0.055j,
        "lower lip": 0.05j,
        "upper lip": -0.008j,
        "chin": 0.04j,
        "lower lid": -0.014j,
        "brow head": -0.035j,
        "brow": -0.025j,
    },
    "surprise": {
        "brow head": -0.065j,
        "brow": -0.08j,
        "brow end": -0.04j,
        "upper lid": -0.028j,
        "lower lid": 0.012j,
        "mouth corner": -0.075 + 0.05j,
        "lower lip": 0.055j,
        "chin": 0.05j,
    },
    "sad": {
        "brow head": -0.07j,
        "brow": -0.012j,
        "brow end": 0.035j,
        "mouth corner": -0.03 + 0.095j,
        "upper lip": 0.008j,
    },
    "cross": {
        "brow head": -0.015 + 0.045j,
        "brow end": -0.05j,
        "brow": -0.008j,
        "upper lid": 0.008j,
        "mouth corner": -0.02 + 0.075j,
    },
    "doubt": {
        "left brow head": 0.02j,
        "left brow": 0.025j,
        "right brow head": -0.04j,
        "right brow": -0.075j,
        "right brow end": -0.05j,
        "right upper lid": -0.012j,
        "left mouth corner": 0.04 + 0.06j,
        "right mouth corner": 0.005j,
    },
}


@inference
def expressed(portrait: Portrait, settings: Settings, expression: str) -> tuple[Edit, ...]:
    """The `edits` of `settings`, with the moves of `expression` added."""
    named, points = portrait.model.named_points, as_curve(shaping.shape(portrait, settings).landed)
    across = points[named["right temple"]] - points[named["left temple"]]
    edits = {point: complex(x, y) for point, x, y in settings.edits}
    for name, move in EXPRESSIONS[expression].items():
        both = {f"right {name}": move, f"left {name}": -move.conjugate()}
        for side, shift in ({name: move} if name in named else both).items():
            total = edits.get(named[side], 0) + complex(shift * across)
            edits[named[side]] = total / max(1, abs(total) / MAX_EDIT_LENGTH)
    return tuple((point, move.real, move.imag) for point, move in edits.items())
