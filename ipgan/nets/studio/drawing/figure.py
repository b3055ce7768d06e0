"""Lays down a whole figure, from the back to the front."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ....vector.canvas import Canvas, Colour, path_of
from ....vector.curves import Curve, area
from ...figures import Outfit
from ..subject import Subject
from .body import BodyDrawing
from .bust import draw_bust
from .eyes import draw_brows, draw_eyes
from .face import draw_ears, draw_folds, draw_jaw, draw_nose
from .glasses import draw_glasses
from .hair import draw_hat, draw_whiskers
from .locks import draw_locks
from .mouth import draw_mouth
from .pen import Pen, toned
from .shading import draw_shading
from .underpainting import Underpainting


def draw_figure(
    subject: Subject,
    dials: dict[str, float],
    ink: Colour,
    under: Underpainting,
    handles: Curve | None,
    ear_size: float,
    outfit: Outfit,
) -> Canvas:
    """`subject`, moved into the picture as what is painted `under` it is.

    `handles` are where the control points are. Without them, the photo's own neck and shoulders
    are shown.
    """
    geometry, palette = subject.geometry.carried(under.carry), subject.palette
    scale = np.sqrt(abs(area(geometry.head)) / area(subject.geometry.head))
    pen = Pen(Canvas(), dials, ink, float(scale))
    subject = replace(subject, geometry=geometry)
    body = None
    if handles is None:
        pen.canvas.show_painting(geometry.person)
    elif outfit.stance is not None:
        body = BodyDrawing(pen, subject, outfit, outfit.stance, handles)
        body.behind_head()
    else:
        if len(geometry.back_hair):
            pen.canvas.fill(geometry.back_hair, toned(palette.hair, -0.55))
        draw_bust(pen, subject, handles, outfit)
    pen.canvas.show_painting(geometry.head)

    face = path_of(geometry.face)
    draw_shading(pen, subject, under, face)
    draw_folds(pen, subject, face)
    draw_whiskers(pen, subject)
    draw_jaw(pen, subject)
    draw_brows(pen, subject, face)
    draw_locks(pen, subject, under, path_of(geometry.head))
    draw_hat(pen, subject)
    pen.outline(geometry.head, palette.skin)
    draw_ears(pen, subject, ear_size)
    if not subject.has("sunglasses"):
        draw_eyes(pen, subject, face)
    draw_mouth(pen, subject, face)
    draw_nose(pen, subject)
    if subject.has("glasses"):
        draw_glasses(pen, subject)
    if body is not None:
        body.before_head()
    return pen.canvas
