"""The ink lines: a flow-based difference of Gaussians, with a bar set by the part of the face."""

from __future__ import annotations

import torch
from torch import Tensor

from .filters import along, blur, gradients, ramp, shifted
from .regions import Regions, like_skin


def line_fields(
    logs: Tensor,
    smooth: Tensor,
    flows: tuple[Tensor, Tensor],
    coherence: Tensor,
    at: Regions,
    skin: Tensor,
    on_skin: Tensor,
) -> tuple[Tensor, Tensor]:
    """The main lines and the finer ones, as fields that are positive on a line.

    `flows` are the directions of the edges, and a broader sweep of them for hair and cloth.
    """
    flow, sweep = flows
    thin, bold = _ridges(logs, flow, 1.05, 4.0), _ridges(logs, flow, 1.7, 5.0)
    # Plain skin needs a strong edge, such as a spectacle frame, to earn a line. Wrinkles do not.
    wanted = torch.stack([at.features, 0.85 * at.laugh_lines, 0.5 * at.brows]).amax(0)
    plain = torch.maximum(at.face * ramp(at.to_face, 2, 9), at.neck * on_skin)
    plain = plain * ramp(blur(on_skin, 2.0), 0.35, 0.75)
    bar = torch.lerp(0.062 + 0.085 * plain, torch.tensor(0.04), wanted)
    # Fair brows are painted, and only dark ones are inked.
    fair = ramp(blur(smooth[:, :1], 1.5) / skin[:, :1], 0.5, 0.78)
    bar = bar + ramp(at.to_brows, -4, 0) * (0.055 * fair - 0.025)
    wings = at.spot(0.095, 0.14, 0.035, 0.05) + at.spot(0, 0.168, 0.09, 0.022)
    wings = wings + 0.8 * at.spot(0.06, 0.07, 0.03, 0.09) * (at.u > 0)
    jawline = ramp(at.to_face.abs(), 8, 3) * ramp(at.v, 0.05, 0.25)
    bar = torch.lerp(bar, torch.tensor(0.018), torch.maximum(wings.clamp_max(1), 0.8 * jawline))
    bar = (
        bar + 0.1 * ramp(coherence, 0.55, 0.2) * (1 - at.features) + 0.25 * ramp(at.to_mouth, 1, 3)
    )
    bar = torch.lerp(bar, torch.tensor(0.03), at.ears * on_skin)
    hairline = ramp((blur(on_skin, 3) - 0.45).abs(), 0.45, 0.2) * ramp(at.v, 0.1, -0.1)
    bar = torch.lerp(bar, torch.tensor(0.04), hairline * ramp(coherence, 0.5, 0.8))
    # The shadow under a nose must not become a moustache.
    bar = bar + 0.14 * at.spot(0, 0.222, 0.11, 0.024) * ramp(at.to_lips, -1, -3)
    under_eye = at.spot(0.17, -0.015, 0.1, 0.035) * ramp(at.to_eyes, -1.5, -4)
    bar = bar + 0.15 * under_eye + 0.05 * ramp(at.to_lips, 1, 3) * ramp(at.to_mouth, -2, -4)
    lines = (torch.lerp(bold, thin * 1.25, 0.5 + 0.25 * at.features) - bar) / (0.02 + 0.55 * bar)
    details = (thin - 0.45 * bar - 0.02 * plain) / (0.01 + 0.35 * bar)

    # Away from the features, strokes are long and tapered, and specks drop out.
    loose = 1 - torch.maximum(at.features, 0.6 * at.face)
    both = torch.cat([lines, details], 1).clamp(-1.8, 2)
    lines, details = torch.lerp(both, 1.15 * along(both, sweep, 7.0, 6) + 0.05, loose).split(1, 1)

    rising = gradients(blur(at.to_eyes, 1.5))[1]
    lid = 1.9 * ramp(rising, -0.4, 0.5) - 0.6 - (at.to_eyes + 1.3).abs()
    seen = ramp(blur(smooth[:, :1], 6) / skin[:, :1], 0.3, 0.5)
    lower_lid = (
        2.45 * ramp(rising, 0, -0.4) * ramp(at.u.abs(), 0.12, 0.2) - 2 - (at.to_eyes + 0.6).abs()
    )
    lid = torch.maximum(lid, lower_lid)
    shaven = ramp(blur(like_skin(smooth, skin), 4), 0.35, 0.7)
    # The warp squeezes the neck, so the chin's line is bolder, and lies just within the face.
    jaw = (3.9 * ramp(at.v, -0.1, 0.25) + 0.9 * ramp(at.v, 0.35, 0.5)) * shaven - 2.5
    jaw = jaw - (at.to_face - 0.8).abs()
    # Where the photo draws the jaw already, a second line would double it.
    jaw = jaw - 1.0 * ramp(blur(lines.clamp(0, 1), 3.5), 0.08, 0.25)
    under_lip = ramp(gradients(blur(at.to_lips, 1.5))[1], -0.2, -0.6) * ramp(at.u.abs(), 0.11, 0.03)
    under_lip = 3.3 * under_lip * shaven - 2.5 - (at.to_lips + 1.5).abs()
    drawn = torch.maximum(0.8 * lid - 2 * (1 - seen), 0.7 * torch.maximum(jaw, under_lip))
    return torch.maximum(lines, drawn).clamp(-2, 2), details.clamp(-2, 2)


def _ridges(light: Tensor, flow: Tensor, sigma: float, length: float) -> Tensor:
    """How much darker each pixel is than its two sides, followed along the flow."""
    across = torch.cat([-flow[:, 1:], flow[:, :1]], 1) * (2.1 * sigma)
    centre, sides = blur(light, 0.75 * sigma), blur(light, sigma)
    return along((shifted(sides, across) + shifted(sides, -across)) / 2 - centre, flow, length)
