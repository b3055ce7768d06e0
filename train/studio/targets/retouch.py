"""What an artist adds to a face: form shadows, highlights and lively eyes."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from .filters import blur, ramp
from .regions import Regions


def sculpting(at: Regions) -> Tensor:
    """The shadows an artist adds whatever the light: under the jaw, the nose and down one side."""
    under_jaw = ramp(blur(at.face, 5).roll((20, 6), (2, 3)), 0.1, 0.9) * ramp(at.to_face, 1, -2)
    side = ramp(at.u, 0.2, 0.4) * at.face
    nose = at.spot(0, 0.185, 0.06, 0.018) + 0.7 * at.spot(0.05, 0.06, 0.025, 0.11) * (at.u > 0)
    return 0.42 * under_jaw * at.neck + 0.3 * side + 0.2 * nose


def shine(at: Regions) -> Tensor:
    """The highlights an artist adds: on the nose, the cheekbones and the chin."""
    nose = at.spot(0, 0.115, 0.022, 0.024) + 0.7 * at.spot(0, 0.02, 0.012, 0.08)
    return nose + 0.15 * at.spot(0.18, 0.06, 0.065, 0.035) + 0.15 * at.spot(0, 0.45, 0.05, 0.025)


def lively(lab: Tensor, photo: Tensor, at: Regions, skin: Tensor, on_skin: Tensor) -> Tensor:
    """Warm the cheeks and shadows of `lab`, and brighten its eyes and teeth."""
    light, colour = lab[:, :1], lab[:, 1:]
    chroma = skin[:, 1:].norm(dim=1, keepdim=True)
    coloured = ramp(chroma, 2, 10)
    blush = at.cheeks + 0.8 * at.spot(0, 0.13, 0.05, 0.05)
    warmth = 2.5 * blush + 3 * ramp(light / skin[:, :1], 1, 0.6) + 3 * at.lips * (1 - at.mouth)
    colour = torch.lerp(colour, skin[:, 1:].expand_as(colour), 0.25 * on_skin * (1 - at.lips))
    colour = colour + coloured * on_skin * warmth * torch.tensor([1, 0.35]).view(2, 1, 1)

    colour = colour * (1 + 0.3 * coloured * ramp(chroma, 28, 12))

    def brightest(mask: Tensor) -> Tensor:
        peak = F.max_pool2d(F.max_pool2d(blur(light, 1.0) * mask, 4), 9, 1, 4)
        return F.interpolate(blur(peak, 1.5), scale_factor=4, mode="bilinear") + 1

    # Behind dark glasses or closed lids nothing is bright enough to count as the white of an eye.
    peak = brightest(ramp(at.to_eyes, 0.5, 2))
    visible = at.eyes * ramp(peak / skin[:, :1], 0.45, 0.66)
    iris, pupil, catchlight = _irises(light, at)
    whites = visible * ramp(at.to_eyes, 0, 1.6) * ramp(light / peak, 0.5, 0.8) * (1 - 0.9 * iris)
    peak = brightest(ramp(at.to_mouth, 0.5, 2))
    teeth = at.mouth * ramp(peak / skin[:, :1], 0.6, 0.85) * ramp(light / peak, 0.5, 0.75)
    teeth = teeth * ramp(blur(lab[:, 1:2], 1.0), 24, 14)
    # One clean band, without the gaps between the teeth.
    teeth = at.mouth * ramp(blur(F.avg_pool2d(teeth, (1, 7), 1, (0, 3)), 0.7), 0.2, 0.65)
    white = torch.maximum(0.7 * whites + visible * catchlight, 0.9 * teeth).clamp(0, 1)
    light = light * (1 - 0.05 * at.lips * (1 - at.mouth))
    # A grey iris looks blue only beside skin, so its difference from the skin is drawn larger.
    own = blur(photo[:, 1:], 1.0)
    own = 1.25 * own + 0.55 * (own - skin[:, 1:] * ((light + 10) / (skin[:, :1] + 10)).clamp_max(1))
    colour = torch.lerp(colour, own, visible * iris)
    light = light * (1 + visible * (0.12 * iris - 0.75 * pupil))
    return torch.lerp(
        torch.cat([light, colour], 1), torch.tensor([95.0, 0, 2]).view(3, 1, 1), white
    )


def _irises(light: Tensor, at: Regions) -> tuple[Tensor, Tensor, Tensor]:
    """Each eye's iris, its pupil, and a catchlight up and to the left of that."""
    rows, columns = torch.meshgrid(*[torch.arange(float(light.shape[-1]))] * 2, indexing="ij")
    darkness = -blur(light * at.eyes, 3.0) / (blur(at.eyes, 3.0) + 1e-3)
    iris, pupil, dots = torch.zeros(3, *light.shape)
    for side in (at.u < 0, at.u > 0):
        opening = torch.where(side, at.to_eyes, -1).max()
        score = torch.where(side, darkness / 2 - 3 * (2.5 - at.to_eyes).relu(), -1e4)
        weights = score.flatten().softmax(0).view(rows.shape)
        x, y = columns - (weights * columns).sum(), rows - (weights * rows).sum()
        iris += ramp(torch.hypot(x, y), 8.5, 6)
        pupil += ramp(torch.hypot(x, y), 4, 2)
        dots += ramp(torch.hypot(x + 2.4, y + 1.2), 2.3, 1.0) * ramp(opening, 2.0, 3.2)
    return iris, pupil, dots
