"""A list of filled shapes, which Agg draws at any size. The picture spans -1 to 1, with y down."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, TransformedPath
from numpy.typing import NDArray

from .curves import Curve, Values, ribbon, taper, unit

Colour = NDArray[np.float64]
"""sRGB, from 0 to 1."""
Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class _Mark:
    path: Path
    colour: tuple[float, ...] | None
    """RGBA, or None where the painting shows."""
    clip: Path | None = None


@dataclass(frozen=True)
class _Stamps:
    prints: Sequence[Path]
    matrices: Values
    colours: Values
    clip: Path | None


@dataclass(frozen=True)
class _Inset:
    canvas: Canvas
    origin: complex
    axis: complex


class Canvas:
    """Marks in the order in which they are laid down. A shape [..., P] may be a batch of them."""

    def __init__(self) -> None:
        self._marks: list[_Mark | _Stamps | _Inset] = []

    def fill(
        self, shapes: Curve, colour: Colour, opacity: float = 1.0, clip: Path | None = None
    ) -> None:
        if shapes.size and opacity > 0.01:
            rgba = (*np.clip(colour, 0, 1).tolist(), min(float(opacity), 1.0))
            self._marks.append(_Mark(path_of(shapes), rgba, clip))

    def stroke(
        self,
        curves: Curve,
        width: Values | float,
        colour: Colour,
        opacity: float = 1.0,
        clip: Path | None = None,
        peak: float = 0.5,
    ) -> None:
        """Brush strokes, which swell to `width` at the share `peak` of their way."""
        self.fill(ribbon(curves, taper(curves.shape[-1], peak) * width), colour, opacity, clip)

    def outline(
        self, loops: Curve, width: Values | float, colour: Colour, opacity: float = 1.0
    ) -> None:
        """A line all the way round closed `loops`."""
        again = np.arange(-1, loops.shape[-1] + 1) % loops.shape[-1]
        widths = np.broadcast_to(width, loops.shape)[..., again]
        self.fill(ribbon(loops[..., again], widths), colour, opacity)

    def stamp(
        self,
        prints: Sequence[Path],
        centres: Curve,
        axes: Curve,
        widths: Values | float,
        colours: Values,
        opacity: float = 1.0,
        clip: Path | None = None,
    ) -> None:
        """`prints` by turns, one at each of `centres` [N], each in its own of `colours` [N, 3].

        A print's point 1 goes to the end of its axis, and its point i `widths` to the side.
        """
        if len(centres):
            columns = np.stack([axes, 1j * unit(axes) * widths, centres], 1)
            last = np.broadcast_to([0.0, 0, 1], columns.shape)
            matrices = np.stack([columns.real, columns.imag, last], 1)
            rgba = np.column_stack([colours.clip(0, 1), np.full(len(centres), min(opacity, 1.0))])
            self._marks.append(_Stamps(prints[: len(centres)], matrices, rgba, clip))

    def inset(self, other: Canvas, origin: complex, axis: complex) -> None:
        """All the marks of `other`, with its point 0 at `origin` and its point 1 `axis` further."""
        self._marks.append(_Inset(other, origin, axis))

    def show_painting(self, within: Curve) -> None:
        """Let the pixels that `render` is given fill the shape `within`."""
        self._marks.append(_Mark(path_of(within), None))

    def render(self, painting: Pixels, top: int = 0) -> Pixels:
        """RGBA of the picture's rows from `top`, where `painting` [rows, size, 4] covers those."""
        height, size, _ = painting.shape
        renderer = RendererAgg(size, height, 72)
        whole = Affine2D.from_values(size / 2, 0, 0, -size / 2, size / 2, height + top - size / 2)
        context = renderer.new_gc()
        context.set_linewidth(0)
        context.set_snap(False)
        clip, frame = None, whole
        for mark, to_pixels in self._placed(whole):
            wanted = mark.clip if isinstance(mark, _Stamps) or mark.colour else mark.path
            if wanted is not clip or to_pixels is not frame:
                clip, frame = wanted, to_pixels
                context.set_clip_path(None if clip is None else TransformedPath(clip, to_pixels))
            if isinstance(mark, _Stamps):
                # Agg draws as many as there are offsets.
                offsets = np.zeros((len(mark.matrices), 2))
                placing = to_pixels, mark.prints, mark.matrices, offsets, Affine2D()
                no_edges = np.zeros((0, 4)), [0], [(0, None)], [True], [None], "screen"
                renderer.draw_path_collection(context, *placing, mark.colours, *no_edges)  # type: ignore[arg-type]
            elif mark.colour:
                renderer.draw_path(context, mark.path, to_pixels, mark.colour)
            else:
                renderer.draw_image(context, 0, 0, painting[::-1])
        return np.array(renderer.buffer_rgba())

    def _placed(self, to_pixels: Affine2D) -> Iterator[tuple[_Mark | _Stamps, Affine2D]]:
        for mark in self._marks:
            if isinstance(mark, _Inset):
                (a, b), (x, y) = ((z.real, z.imag) for z in (mark.axis, mark.origin))
                matrix = to_pixels.get_matrix() @ [[a, -b, x], [b, a, y], [0, 0, 1]]
                yield from mark.canvas._placed(Affine2D(matrix))
            else:
                yield mark, to_pixels


def path_of(shapes: Curve) -> Path:
    codes = np.full(shapes.shape, Path.LINETO, np.uint8)
    codes[..., 0] = Path.MOVETO
    vertices = np.ascontiguousarray(shapes, complex).reshape(-1, 1).view(np.float64)
    return Path(vertices, codes.ravel())


def coverage(shapes: list[Curve], size: int) -> np.ndarray:
    """How much of each pixel [size, size] the `shapes` cover."""
    canvas = Canvas()
    for each in shapes:
        canvas.fill(each, np.ones(3))
    return canvas.render(np.empty((size, size, 4), np.uint8))[..., 3].astype(
        np.float32
    ) / np.float32(255)
