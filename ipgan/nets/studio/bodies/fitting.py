"""Fits a body under a head and a hat on it, and measures the figure that results."""

from __future__ import annotations

import numpy as np

from ....settings import BUST
from ....vector.curves import Carry, Curve, area
from ...figures import Figure, Outfit, Stance, box_of
from ..subject import Subject
from .builds import build_of
from .files import Body, load_body

_OVAL = [10, 332, 454, 397, 152, 172, 234, 103]
"""Points of the mesh, clockwise round the face from its top."""
_LEFT_EYE, _RIGHT_EYE, _JAW, _CHIN = [33, 133], [362, 263], [58, 288], 152
_HEAD_SIZE = 54
"""In the units of a body's file."""
_HAIR_SHARE, _USUAL_HAIR = 0.25, 1.5
"""How much the head's outline counts towards its size, and its usual size against the face's."""
_TURNED = 0.15
"""The yaw, in radians, from which a head looks to one side."""
_NECK = 8.6
"""From the chin down to the pit of the neck."""
_NECK_SETBACK = 8
"""How far behind the jaw the neck of a profile is."""
_BRIM, _NARROWEST_BRIM, _WIDEST_BRIM, _BRIM_SHARE = 50, 40, 62, 0.76
"""A hat's width in its file. It grows to a share of the head's, and sits where that is as wide."""
_ABOVE_FACE = 8
"""How far a brim stays above the top of the face's mesh."""
_HAT_TILT = 0.6
"""The share of the eyes' slope that a hat takes. On a turned head, some is perspective."""
FLOOR_DEPTH = 5.5
"""How far the shadow on the floor reaches towards the viewer."""


def body_of(subject: Subject, name: str, build: str) -> Body:
    return load_body(name, build_of(subject, build), bool(subject.yaw < -_TURNED))


def stand(subject: Subject, name: str, build: str, carry: Carry, rest: Curve) -> Stance:
    """The stance of the body `name`, under the head as `carry` moves it."""
    mesh, head = _carried(subject, carry)
    unit = _head_size(mesh, head) / _HEAD_SIZE * build_of(subject, build).size
    across = 0.8 * mesh[_JAW].real.mean() + 0.2 * mesh[_CHIN].real
    across -= _NECK_SETBACK * unit * np.sin(subject.yaw)
    neck = complex(across, mesh[_OVAL].imag.max() + _NECK * unit)
    left, top, right, bottom = box_of(
        _extent(body_of(subject, name, build), neck, unit, mesh, head)
    )
    return Stance(neck, unit, np.array([complex(left, top), complex(right, bottom)]), rest)


def hat_place(mesh: Curve, head: Curve) -> tuple[complex, complex]:
    """Where on `head` the middle of a hat's brim goes, and one unit along that brim."""
    across = mesh[_RIGHT_EYE].mean() - mesh[_LEFT_EYE].mean()
    axis = np.exp(1j * _HAT_TILT * np.angle(across)) * _head_size(mesh, head) / _HEAD_SIZE
    upright = head / axis
    upright = upright[np.argsort(upright.imag)]
    left, right = np.minimum.accumulate(upright.real), np.maximum.accumulate(upright.real)
    widths = right - left
    hairline, eyes = (mesh[[_OVAL[0], _LEFT_EYE[0]]] / axis).imag
    at_hairline, at_eyes = np.interp((hairline - _ABOVE_FACE, eyes), upright.imag, widths)
    width = np.clip(_BRIM_SHARE * at_eyes, _BRIM, _WIDEST_BRIM)
    width = max(min(width, at_hairline), _NARROWEST_BRIM)
    brim = np.interp(width, widths, (left + right) / 2 + 1j * upright.imag)
    return complex(brim * axis), complex(axis * width / _BRIM)


def measured(subject: Subject, outfit: Outfit, carry: Carry) -> Figure:
    mesh, head = _carried(subject, carry)
    eyes, stance = mesh[_LEFT_EYE + _RIGHT_EYE].mean(), outfit.stance
    if outfit.body == BUST or stance is None:
        feet, bounds = None, (*box_of(head)[:3], 1.0)
    else:
        body = body_of(subject, outfit.body, outfit.build)
        middle = stance.neck + stance.unit * body.floor.mean()
        feet = float(middle.real), float(middle.imag)
        bounds = box_of(_extent(body, stance.neck, stance.unit, mesh, head))
    return Figure(
        head=box_of(head),
        face=box_of(mesh),
        head_size=_head_size(mesh, head),
        eyes=(float(eyes.real), float(eyes.imag)),
        feet=feet,
        bounds=bounds,
    )


def _carried(subject: Subject, carry: Carry) -> list[Curve]:
    mesh = subject.geometry.mesh
    return np.split(carry(np.append(mesh, subject.geometry.head[::4])), [len(mesh)])


def _head_size(mesh: Curve, head: Curve) -> float:
    face, whole = np.sqrt(abs(area(mesh[_OVAL]))), np.sqrt(abs(area(head))) / _USUAL_HAIR
    return float(face ** (1 - _HAIR_SHARE) * whole**_HAIR_SHARE)


def _extent(body: Body, neck: complex, unit: float, mesh: Curve, head: Curve) -> Curve:
    """Points that reach as far as anything that is drawn."""
    points = np.concatenate([*body.loops("back", "body", "front"), body.floor + 1j * FLOOR_DEPTH])
    brim, axis = hat_place(mesh, head)
    hat = [brim + axis * loop for loop in body.loops("hat")]
    return np.concatenate([head, neck + unit * points, *hat])
