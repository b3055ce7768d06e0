"""A picture's geometry: the control points, their guarded warp, and the camera."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor

from ..errors import IpganError
from ..geometry import fold_guard
from ..geometry.lattice import lattice
from ..geometry.spline import pixel_grid, spline
from ..portrait import Portrait
from ..settings import Settings

_HEADROOM = 0.9
_CLOSEST = 0.92
_BEYOND_PHOTO = 0.08
"""How far past the photo's edge the model is trusted to finish a head or shoulders."""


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


def controls(portrait: Portrait, settings: Settings) -> tuple[Tensor, Tensor, Tensor]:
    """The control points, α times their displacements, and the user's edits, each [K, 2]."""
    model = portrait.model

    def predict() -> tuple[Tensor, ...]:
        features = torch.tensor([settings.features], device=model.device)
        found = model.control(portrait.content, settings.noise, settings.noise_seed, features)
        return tuple(tensor[0].float().cpu() for tensor in found)

    key = settings.noise, settings.noise_seed, settings.features
    points, displacements = portrait.memo.get("controls", key, predict)
    edits = torch.zeros_like(points)
    for index, x, y in settings.edits:
        if index >= len(points):
            raise IpganError(
                f"An edit moves point {index}, but this model has points 0 to {len(points) - 1}."
            )
        edits[index] = torch.tensor([x, y])
    return points, settings.alpha * displacements, edits


def shape(portrait: Portrait, settings: Settings) -> Shape:
    def work() -> Shape:
        points, displacements, edits = controls(portrait, settings)
        # The camera ignores edits, so that the picture holds still under a dragged point.
        zoom, shift = _camera(portrait, points, displacements)
        moves = displacements + edits
        grid, landed = fold_guard.unfolded(
            points, moves, lattice() / zoom + shift, settings.dragged
        )
        return Shape(points, moves, landed, zoom, shift, grid)

    key = settings.alpha, settings.noise, settings.noise_seed, settings.features, settings.edits
    return portrait.memo.get("shape", key, work)


def inside(portrait: Portrait, places: Tensor) -> Tensor:
    """How far each of `places` [..., 2] lies within the bust that the photo and the crop hold."""
    x, y = (places.abs() / 0.995).unbind(-1)
    # A rounded bust below, and nearly the whole crop above, for hats and big hair.
    power = torch.where(places[..., 1] > 0, 2.7, 5.0)
    bust = 1 - (x**power + y**power) ** (1 / power)
    photo = torch.from_numpy(portrait.alignment.inside(portrait.photo.size, places)).float()
    # The model finishes a head that the photo cuts off, and most freely above the brows.
    room = 0.52 + 0.8 * (-0.1 - places[..., 1]).clamp(0, 0.6)
    skull = 0.55 * (1 - torch.hypot(places[..., 0] / room, (places[..., 1] + 0.26) / 0.8))
    known = torch.logaddexp(40 * (photo + _BEYOND_PHOTO), 40 * skull)
    # A smooth minimum rounds the corners.
    return -torch.logaddexp(-40 * bust, -known) / 40


def _camera(portrait: Portrait, points: Tensor, displacements: Tensor) -> tuple[float, Tensor]:
    """Stand as close, and as near the middle, as keeps the whole head in the picture."""
    if portrait.model.head is None:
        return 1.0, torch.zeros(2)
    moves = fold_guard.eased(points, displacements)
    rim = portrait.memo.get("rim", None, lambda: _rim(portrait))
    shares = portrait.memo.get(
        "shares",
        points.numpy().tobytes(),
        lambda: spline(points[None], torch.eye(len(points))[None], rim[None], ridge=1e-4)[0],
    )
    head = torch.cat([(points + moves)[portrait.model.head], rim + shares @ moves])
    low, high = head.amin(0), head.amax(0) + torch.tensor([0, 0.17])
    half = max(_CLOSEST, float((high - low).max()) / 2 / _HEADROOM)
    least, most = high - _HEADROOM * half, low + _HEADROOM * half
    wanted = torch.stack([(low[0] + high[0]) / 2 * 0.7, torch.tensor(0.0)])
    return 1 / half, wanted.clamp(least, most)


def _rim(portrait: Portrait) -> Tensor:
    """The outermost places [N, 2] of hair or a hat, which may lie far beyond the control points."""
    matte = portrait.content["matte"][0, 0, 2::4, 2::4].cpu()
    places = pixel_grid(*matte.shape)[0]
    places = places[(matte > 0) & (places[..., 1] < 0.25) & (inside(portrait, places) > 0)]
    angles = torch.linspace(0, torch.pi, 9)
    reach = places @ torch.stack([angles.cos(), -angles.sin()])
    return places[reach.argmax(0)] if len(places) else places
