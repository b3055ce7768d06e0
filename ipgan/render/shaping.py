"""A picture's geometry: the control points, their guarded warp, and the camera."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor

from ..errors import IpganError
from ..geometry import fold_guard
from ..geometry.lattice import inverted, lattice
from ..geometry.spline import spline
from ..nets.figures import Outfit, Stance
from ..portrait import Portrait
from ..settings import BUST, Settings
from ..vector.curves import Curve, as_curve, as_pairs

_HEADROOM = 0.93
"""The most of the picture's side that the head fills."""
_CLOSEST = 0.92
"""The least of the crop's side that the picture shows."""
_BELOW_CHIN = 0.33
"""How much of the neck stays in the picture, in crop units."""
_CENTRING = 0.7
"""How much of the way to the head's middle the camera moves sideways."""
_FIGURE_ROOM = 0.95
"""The most of the picture's side that a whole figure fills."""


@dataclass(frozen=True)
class Shape:
    """One warp, on the CPU. Picture coordinates are (warped crop coordinates - shift) * zoom."""

    points: Tensor
    displacements: Tensor
    landed: Tensor
    zoom: float
    shift: Tensor
    grid: Tensor
    """[n, n, 2]: the crop coordinates shown by a lattice that spans the picture."""
    stance: Stance | None = None
    """Of a whole body, in picture coordinates."""


def controls(portrait: Portrait, settings: Settings) -> tuple[Tensor, Tensor, Tensor]:
    """The control points, α times their displacements, and the user's edits, each [K, 2]."""
    points, displacements = portrait.cached(
        _predicted, settings.noise, settings.noise_seed, settings.features
    )
    edits = torch.zeros_like(points)
    for index, x, y in settings.edits:
        if index >= len(points):
            raise IpganError(
                f"An edit moves point {index}, but this model has points 0 to {len(points) - 1}."
            )
        edits[index] = torch.tensor([x, y])
    return points, settings.alpha * displacements, edits


def shape(portrait: Portrait, settings: Settings) -> Shape:
    moves = controls(portrait, settings)
    return portrait.cached(_warp, *moves, settings.dragged, settings.body, settings.build)


def outfit(settings: Settings, shape: Shape) -> Outfit:
    return Outfit(settings.body, settings.clothes, settings.build, shape.stance)


def framed(shape: Shape, held: tuple[int, ...], centre: complex, half: float) -> Shape:
    """The same warp, in a picture that spans `half` each way from `centre` of the warped crop."""
    shift = torch.tensor([centre.real, centre.imag], dtype=torch.float32)
    view = lattice() * half + shift
    grid, landed = fold_guard.unfolded(shape.points, shape.displacements, view, held)
    moved = (centre - complex(*shape.shift.tolist())) * shape.zoom
    stance = shape.stance and shape.stance.framed(1 / (half * shape.zoom), moved)
    return Shape(shape.points, shape.displacements, landed, 1 / half, shift, grid, stance)


def into_picture(shape: Shape, places: Curve) -> Curve:
    """Where the crop coordinates `places` are in the picture."""
    wanted = torch.from_numpy(as_pairs(places)).float()
    guess = spline(shape.points[None], shape.landed[None], wanted[None], ridge=1e-4)[0]
    return as_curve(inverted(shape.grid, wanted, (guess - shape.shift) * shape.zoom))


def handles(shape: Shape) -> Curve:
    """Where the control points are in the picture."""
    return as_curve((shape.landed - shape.shift) * shape.zoom)


def _predicted(
    portrait: Portrait, noise: float, seed: int, features: tuple[float, ...]
) -> tuple[Tensor, Tensor]:
    model = portrait.model
    amounts = torch.tensor([features], device=model.device)
    points, displacements = model.control(portrait.content, noise, seed, amounts)
    return points[0].float().cpu(), displacements[0].float().cpu()


def _warp(
    portrait: Portrait,
    points: Tensor,
    displacements: Tensor,
    edits: Tensor,
    held: tuple[int, ...],
    body: str,
    build: str,
) -> Shape:
    # The camera ignores edits, so that the picture holds still under a dragged point.
    if body == BUST:
        (zoom, shift), stance = _camera(portrait, points, displacements), None
    else:
        zoom, shift, stance = _figure_camera(portrait, points, displacements, body, build)
    moves = displacements + edits
    grid, landed = fold_guard.unfolded(points, moves, lattice() / zoom + shift, held)
    return Shape(points, moves, landed, zoom, shift, grid, stance)


def _camera(portrait: Portrait, points: Tensor, displacements: Tensor) -> tuple[float, Tensor]:
    """Stand as close, and as near the middle, as keeps the whole head in the picture."""
    if portrait.model.head is None:
        return 1.0, torch.zeros(2)
    moves = fold_guard.eased(points, displacements)
    rim = portrait.model.rim(portrait.content)
    shares = portrait.cached(_shares, points, rim)
    head = torch.cat([(points + moves)[portrait.model.head], rim + shares @ moves])
    low, high = head.amin(0), head.amax(0) + torch.tensor([0, _BELOW_CHIN])
    half = max(_CLOSEST, float((high - low).max()) / 2 / _HEADROOM)
    least, most = high - _HEADROOM * half, low + _HEADROOM * half
    wanted = torch.stack([(low[0] + high[0]) / 2 * _CENTRING, torch.tensor(0.0)])
    return 1 / half, wanted.clamp(least, most)


def _figure_camera(
    portrait: Portrait, points: Tensor, displacements: Tensor, body: str, build: str
) -> tuple[float, Tensor, Stance]:
    """Stand as close as keeps the whole figure in the picture."""
    moves = fold_guard.eased(points, displacements)

    def carry(places: Curve) -> Curve:
        pairs = torch.from_numpy(as_pairs(places)).float()
        return places + as_curve(spline(points[None], moves[None], pairs[None], ridge=1e-4)[0])

    stance = portrait.model.stance(portrait.content, body, build, carry, as_curve(points + moves))
    low, high = stance.corners
    zoom, middle = 2 * _FIGURE_ROOM / max((high - low).real, (high - low).imag), (low + high) / 2
    return float(zoom), torch.from_numpy(as_pairs(middle)).float(), stance.framed(zoom, middle)


def _shares(_portrait: Portrait, points: Tensor, places: Tensor) -> Tensor:
    """How much of each control point's move each of `places` takes, [N, K]."""
    return spline(points[None], torch.eye(len(points))[None], places[None], ridge=1e-4)[0]
