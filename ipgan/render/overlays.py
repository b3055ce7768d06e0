"""The warp made visible: control points, their displacements and the deformed grid."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from ..io.colour import to_srgb

if TYPE_CHECKING:
    from ..caricature import Caricature

_LINES = np.arange(-24, 25) / 10
"""The crop coordinates whose images make up the grid."""
_INK, _ARROW, _POINT = "#12263a", "#ff3d71", "#ffd60a"


def draw_overlay(result: Caricature) -> Image.Image:
    """`result.image` with the overlay, as RGB at the same size.

    Hollow dots mark where the points were, and filled ones where they landed.
    """
    # Matplotlib is slow to import, and pyplot's global state is not safe between threads.
    from contourpy import contour_generator
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure

    # Eight inches at any resolution, so that lines and dots keep their share of the picture.
    figure = Figure(figsize=(8, 8), dpi=result.image.width / 8, facecolor="none")
    canvas = FigureCanvasAgg(figure)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-1, 1), ylim=(1, -1))
    axes.set_axis_off()

    # The grid says which crop coordinate each place shows, so its contours are the bent lines.
    nodes = np.linspace(-1, 1, len(result.grid))
    fields = [contour_generator(nodes, nodes, result.grid[..., axis]) for axis in (0, 1)]
    lines = [np.asarray(line) for f in fields for level in _LINES for line in f.lines(level)]
    for colour, width, opacity in (("white", 2.2, 0.4), (_INK, 0.9, 0.6)):
        axes.add_collection(
            LineCollection(lines, colors=colour, linewidths=width, alpha=opacity), autolim=False
        )

    start, end = np.asarray(result.origins), np.asarray(result.handles)
    for dots, area, colour in ((start, 26, "white"), (end, 44, _POINT)):
        axes.scatter(dots[:, 0], dots[:, 1], s=area, c=colour, edgecolors=_INK, lw=0.8, zorder=3)
    axes.quiver(
        *start.T,
        *(end - start).T,
        angles="xy",
        scale_units="xy",
        scale=1,
        width=0.0045,
        minlength=0,
        color=_ARROW,
        zorder=5,
    )
    canvas.draw()
    marks = Image.fromarray(np.asarray(canvas.buffer_rgba()))
    return Image.composite(marks.convert("RGB"), to_srgb(result.image, None), marks)
