"""Glasses and sunglasses."""

from __future__ import annotations

import numpy as np

from ....vector.canvas import path_of
from ....vector.curves import through
from ..colour import WHITE, luma, mix
from ..subject import Subject
from .pen import Pen

_TINT = np.array([0.11, 0.11, 0.15])
_WIRE = np.array([0.3, 0.27, 0.27])


def draw_glasses(pen: Pen, subject: Subject) -> None:
    canvas, geometry, bold = pen.canvas, subject.geometry, subject.attributes["bold_frames"]
    dark = subject.has("sunglasses")
    frame = 0.8 * subject.palette.frames
    frame = mix(
        _WIRE, mix(frame, luma(frame), 0.3) * min(1, 0.2 / (luma(frame) + 1e-3)), max(bold, dark)
    )
    width = pen.scale * (0.009 + 0.014 * bold**2) + 0.1 * pen.width
    lenses = np.stack([_regular(lens) for lens in geometry.lenses])
    count = lenses.shape[1]
    for side, lens, temple in zip((-1, 1), lenses, geometry.mesh[[127, 356]], strict=True):
        if side * subject.yaw < 0.25:
            hinge = lens[count // 12]
            canvas.stroke(
                np.linspace(2 * hinge - temple, temple, 9)[4:],
                1.2 * width * np.array([9, 1, 1, 1, 1]),
                frame,
            )
            canvas.outline(
                np.array([hinge, (hinge + temple) / 2, temple, (hinge + temple) / 2 + 1e-4j]),
                0.8 * width,
                frame,
            )
    inner = lenses[:, 7 * count // 16]
    bridge = through([inner[0], inner.mean() - 0.014j * pen.scale, inner[1]], 9)
    if not subject.profile:
        canvas.outline(np.append(bridge, bridge[-2:0:-1] + 1e-4j), width, frame)
    for lens in lenses[[subject.shows(-1), subject.shows(1)]]:
        canvas.fill(lens, _TINT if dark else WHITE, 0.96 if dark else 0.07)
        glint = lens.mean() + pen.scale * (
            np.linspace(0.07 - 0.12j, -0.07 + 0.12j, 7) + np.array([[0.07], [0.11]])
        )
        canvas.stroke(glint, pen.scale * np.array([[0.03], [0.012]]), WHITE, 0.2, path_of(lens))
        top = 1 + 0.3 * np.sin(np.arange(count) * 2 * np.pi / count)
        canvas.outline(lens, width * top, frame)


def _regular(lens: np.ndarray) -> np.ndarray:
    """`lens` without the small bends that the warp has given it, and with twice the points."""
    spectrum = np.fft.fft(lens) * np.exp(-((np.fft.fftfreq(len(lens), 1 / len(lens)) / 4.5) ** 4))
    half = len(lens) // 2
    return 2 * np.fft.ifft(np.concatenate([spectrum[:half], np.zeros(len(lens)), spectrum[half:]]))
