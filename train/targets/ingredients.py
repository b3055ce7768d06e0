"""The slow, style-free half of the paint targets: one photo's colours, lines and shading.

`paint.mix` turns these into any style, pixel by pixel. Darkness is always judged against the
person's own skin, so that dark skin is neither inked over nor lightened.
"""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from ipgan.nets.studio_painter import STROKES, cheek_mean, complexion

from .colour import to_lab
from .filters import along, bilateral, blur, gradients, guided, ramp, shifted, tangents
from .regions import Regions

PLANES = {
    "fine": 3,
    "smooth": 3,
    "flat": 3,
    "form": 1,
    "pool": 1,
    "shade": 1,
    "dark": 1,
    "lines": 1,
    "details": 1,
    "blacks": 1,
    "strokes": STROKES,
    "matte": 1,
    "attention": 1,
}


def ingredients(photo: Tensor, maps: Tensor) -> Tensor:
    """The `PLANES` [1, C, S, S] of a levelled `photo` in [0, 1], given the reader's `maps`."""
    at = Regions(maps)
    matte = _matte(photo, at)
    lab = _without_background(to_lab(photo), matte)
    skin = cheek_mean(lab, maps)
    # Dark skin and flat light both mean small differences, which must count as much.
    unit = (skin[:, :1] + 25) / 85
    gain = complexion(photo * 2 - 1, maps)[:, 3:]
    tolerance = 7 * unit / gain

    flow, coherence = tangents(lab, 2.5)
    broad, _ = tangents(F.avg_pool2d(lab, 2), 3.0)
    calm = bilateral(lab, 1.5, tolerance)
    fine = along(calm, flow, 2.6)
    half = bilateral(bilateral(F.avg_pool2d(fine, 2), 1.5, tolerance), 3, tolerance)
    half = along(half, broad, 3.0)
    smooth = _doubled(half)
    # Strong edges keep their full sharpness.
    lost = fine - _doubled(F.avg_pool2d(fine, 2))
    smooth = smooth + lost * ramp(blur(lost[:, :1].abs(), 1.5), 0.8 * unit, 2.5 * unit)
    bare = at.face * (1 - at.features) * (1 - at.brows) * _like(smooth, skin)
    fine = torch.lerp(fine, smooth, 0.65 * bare)
    crisp = calm + 0.7 * (calm - blur(calm, 1.5))
    fine = torch.lerp(fine, crisp, torch.maximum(at.near_eyes, at.mouth))
    smooth = torch.lerp(smooth, fine, torch.maximum(at.features, 0.6 * at.brows))

    relief = _limited(blur(smooth[:, :1], 1.0) - blur(smooth[:, :1], 10), 10 * unit) * at.face
    for colour in (fine, smooth):
        colour[:, :1] += 0.9 * (gain - 0.9).relu() * relief - 5 * unit * ramp(
            at.to_brows, -2, 3
        ) * ramp(relief, 0, -4)

    hair = (1 - at.body) * (1 - torch.maximum(at.features, at.brows))
    hair = hair * (1 - torch.maximum(at.face, at.neck) * _like(smooth, skin))
    locks = (
        _locks(lab[:, :1], flow, 0.3 + 0.9 * _like(smooth, skin))
        * hair
        * ramp(blur(matte, 3), 0.6, 0.95)
    )

    local = _doubled(blur(bilateral(bilateral(half, 6, 16 * unit), 9, 14 * unit), 1.0))
    on_skin = torch.maximum(at.face, at.neck) * _like(smooth, skin)
    base = torch.lerp(local, skin.expand_as(local), on_skin * (1 - at.lips))
    flat = smooth - _limited(smooth - base, 16 * unit) * 0.66 * (
        1 - torch.stack([at.near_eyes, at.lips, at.brows]).amax(0)
    )
    even = on_skin * (1 - at.lips) * _limited(blur(smooth, 14) - skin, 14 * unit)
    colours = [
        _lively(c, at, skin, on_skin) for c in (fine - 0.45 * even, smooth - 0.45 * even, flat)
    ]
    white = (colours[1][:, :1] - smooth[:, :1]).div(12).clamp(0, 1) * (at.eyes + at.mouth)
    for colour, depth in zip(colours, (6.5, 5.0, 3.0), strict=True):
        colour[:, :1] += depth * (locks + 0.3 * locks.abs())
    clear = 1 - torch.maximum(at.eyes, at.mouth)

    light = smooth[:, :1]
    sculpt = _sculpting(at) * on_skin
    lit = torch.lerp(light, blur(light, 2.5), on_skin * (1 - at.features))
    shade = (base[:, :1] - lit + 0.6 * even[:, :1]) / (base[:, :1] + 22) * 2.6
    shade = shade * torch.lerp(torch.ones_like(gain), gain, on_skin)
    # Harsh light is softened, so that most of any face stays out of the shadow.
    harshness = blur(shade.abs() * on_skin, 24) / (blur(on_skin, 24) + 0.05)
    shade = (
        shade / (1 + (harshness / 0.26) ** 2).sqrt().lerp(torch.tensor(1.0), 1 - on_skin) + sculpt
    )
    shade = blur(shade, 1.2) - 0.2 * locks - 0.3 * _shine(at) * on_skin
    shade = shade * clear * (1 - 0.6 * at.lips)
    form = blur(light, 1.5) - blur(light, 12)
    form = _limited(form, 9) * (1 - 0.7 * at.near_eyes) - 14 * unit * sculpt + 3 * locks
    form = form + 9 * _shine(at) * on_skin
    logs = gain * (calm[:, :1] + 0.25 * skin[:, :1] + 6).log()
    lines, details = _lines(logs, smooth, flow, coherence, at, skin, on_skin)
    sparkle = ramp(blur(white, 0.8), 0.25, 0.7)

    drawn = colours[0][:, :1]
    relative = 1 - (drawn + 0.8 * (drawn - blur(drawn, 6)) * (1 - bare)) / (0.72 * skin[:, :1] + 24)
    dark = 0.95 * _limited(relative + 0.06, 1.5) * (1 - 0.35 * at.body) + 0.35 * sculpt
    dark = dark - 0.08 * locks
    blacks = ((0.2 * skin[:, :1] + 10 - light) / 5).clamp_max(1.5) - 2.2 * (locks - 0.15).relu()
    thinned = (1 - on_skin) * (1 - torch.maximum(at.features, at.brows)) * (100 - light) ** 2 / 1200
    edges = torch.hypot(*gradients(blur(light, 1.2)))
    planes = {
        **dict(zip(("fine", "smooth", "flat"), colours, strict=True)),
        "form": form,
        "pool": thinned + 2 * locks - _limited(edges, 4) * (1 - at.features),
        "shade": shade.clamp(-0.6, 0.9),
        "dark": dark.clamp(-0.2, 1.1),
        "lines": lines - 4 * sparkle,
        "details": torch.maximum(details, -2.6 * locks - 1.3) - 4 * sparkle,
        "blacks": blacks - 4 * on_skin * (1 - at.near_eyes) * clear - 4 * sparkle,
        "strokes": _doubled(_directions(broad)) * (1 - 0.85 * at.features) * (1 - 0.3 * bare),
        "matte": matte,
        "attention": (0.5 + at.face + 2 * at.features + 4 * (1 - clear))
        * ramp(blur(matte, 3), 0, 0.2),
    }
    return torch.cat([planes[name] for name in PLANES], 1)


def _doubled(images: Tensor) -> Tensor:
    return F.interpolate(images, scale_factor=2, mode="bilinear")


def _limited(values: Tensor, limit: Tensor | float) -> Tensor:
    return limit * torch.tanh(values / limit)


def _matte(photo: Tensor, at: Regions) -> Tensor:
    snapped = guided(F.avg_pool2d(photo, 2), F.avg_pool2d(at.matte, 2), 2.5, 4e-4)
    return ramp(torch.maximum(_doubled(snapped), ramp(at.to_face, 0, 8)), 0.35, 0.7)


def _without_background(lab: Tensor, matte: Tensor) -> Tensor:
    """Let the person's colours run on past their edge, so that no halo is painted."""
    core = ramp(blur(matte, 2.2), 0.75, 0.97)
    spill = blur(torch.cat([lab, torch.ones_like(core)], 1) * (core + 1e-5), 5)
    return torch.lerp(spill[:, :3] / spill[:, 3:], lab, core)


def _like(lab: Tensor, skin: Tensor) -> Tensor:
    """How much each pixel looks like the skin, lit or shaded."""
    ratio = (lab[:, :1] + 6) / (skin[:, :1] + 6)
    tint = (lab[:, 1:] - skin[:, 1:] * ratio.clamp(0.6, 1)).square().sum(1, keepdim=True).sqrt()
    return ramp(ratio, 0.35, 0.62) * ramp(tint, 22, 11)


def _sculpting(at: Regions) -> Tensor:
    """The shadows an artist adds whatever the light: under the jaw, the nose and down one side."""
    under_jaw = ramp(blur(at.face, 5).roll((20, 6), (2, 3)), 0.1, 0.9) * ramp(at.to_face, 1, -2)
    side = ramp(at.u, 0.2, 0.4) * at.face
    nose = at.spot(0, 0.215, 0.07, 0.022) + 0.7 * at.spot(0.05, 0.06, 0.025, 0.11) * (at.u > 0)
    return 0.42 * under_jaw * at.neck + 0.3 * side + 0.2 * nose


def _shine(at: Regions) -> Tensor:
    """The highlights an artist adds: on the nose, the cheekbones and the chin."""
    nose = at.spot(0, 0.115, 0.022, 0.024) + 0.7 * at.spot(0, 0.02, 0.012, 0.08)
    return nose + 0.3 * at.spot(0.18, 0.06, 0.065, 0.035) + 0.3 * at.spot(0, 0.45, 0.05, 0.025)


def _locks(light: Tensor, flow: Tensor, floor: Tensor) -> Tensor:
    """Light and dark strands along the hair, of about unit depth however dull the photo is."""
    strands = along(blur(light, 0.9) - blur(light, 3.2), flow, 5.5)
    return torch.tanh(0.7 * strands / (blur(strands.abs(), 8) + floor))


def _lively(lab: Tensor, at: Regions, skin: Tensor, on_skin: Tensor) -> Tensor:
    """Warm the cheeks and shadows, and brighten the eyes and teeth."""
    light, colour = lab[:, :1], lab[:, 1:]
    chroma = skin[:, 1:].norm(dim=1, keepdim=True)
    coloured = ramp(chroma, 2, 10)
    blush = at.cheeks + 0.8 * at.spot(0, 0.13, 0.05, 0.05)
    warmth = 3.5 * blush + 4 * ramp(light / skin[:, :1], 1, 0.6) + 4 * at.lips * (1 - at.mouth)
    colour = torch.lerp(colour, skin[:, 1:].expand_as(colour), 0.4 * on_skin * (1 - at.lips))
    colour = colour + coloured * on_skin * warmth * torch.tensor([1, 0.35]).view(2, 1, 1)

    colour = colour * (1 + 0.3 * coloured * ramp(chroma, 28, 12))

    def brightest(mask: Tensor) -> Tensor:
        peak = F.max_pool2d(F.max_pool2d(blur(light, 1.0) * mask, 4), 9, 1, 4)
        return F.interpolate(blur(peak, 1.5), scale_factor=4, mode="bilinear") + 1

    # Behind dark glasses or closed lids nothing is bright enough to count as the white of an eye.
    peak = brightest(ramp(at.to_eyes, 0.5, 2))
    visible = at.eyes * ramp(peak / skin[:, :1], 0.45, 0.66)
    iris, pupil, catchlight = _irises(light, at)
    whites = visible * ramp(light / peak, 0.52, 0.82) * (1 - 0.9 * iris)
    peak = brightest(ramp(at.to_mouth, 0.5, 2))
    teeth = at.mouth * ramp(peak / skin[:, :1], 0.6, 0.85) * ramp(light / peak, 0.5, 0.75)
    teeth = teeth * ramp(blur(lab[:, 1:2], 1.0), 24, 14)
    white = torch.maximum(0.85 * whites + visible * catchlight, 0.9 * teeth).clamp(0, 1)
    light = light * (1 - 0.05 * at.lips * (1 - at.mouth))
    light = light * (1 - visible * (0.15 * iris + 0.55 * pupil))
    colour = colour * (1 + 0.5 * visible * (1 - whites))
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
        pupil += ramp(torch.hypot(x, y), 5, 2.5)
        dots += ramp(torch.hypot(x + 2.6, y + 1.2), 2.6, 1.2) * ramp(opening, 2.0, 3.2)
    return iris, pupil, dots


def _ridges(light: Tensor, flow: Tensor, sigma: float, length: float) -> Tensor:
    """How much darker each pixel is than its two sides, followed along the flow."""
    across = torch.cat([-flow[:, 1:], flow[:, :1]], 1) * (2.1 * sigma)
    centre, sides = blur(light, 0.75 * sigma), blur(light, sigma)
    return along((shifted(sides, across) + shifted(sides, -across)) / 2 - centre, flow, length)


def _lines(
    logs: Tensor,
    smooth: Tensor,
    flow: Tensor,
    coherence: Tensor,
    at: Regions,
    skin: Tensor,
    on_skin: Tensor,
) -> tuple[Tensor, Tensor]:
    """The main lines and the finer ones, as fields that are positive on a line."""
    thin, bold = _ridges(logs, flow, 1.05, 4.0), _ridges(logs, flow, 1.7, 5.0)
    # Plain skin needs a strong edge, such as a spectacle frame, to earn a line. Wrinkles do not.
    wanted = torch.stack([at.features, 0.85 * at.laugh_lines, at.brows]).amax(0)
    plain = torch.maximum(at.face * ramp(at.to_face, 2, 9), at.neck * on_skin)
    plain = plain * ramp(blur(on_skin, 2.0), 0.35, 0.75)
    bar = torch.lerp(0.062 + 0.085 * plain, torch.tensor(0.04), wanted)
    wings = at.spot(0.095, 0.16, 0.035, 0.05) + at.spot(0, 0.205, 0.09, 0.025)
    wings = wings + 0.8 * at.spot(0.06, 0.07, 0.03, 0.09) * (at.u > 0)
    jawline = ramp(at.to_face.abs(), 8, 3) * ramp(at.v, 0.05, 0.25)
    bar = torch.lerp(bar, torch.tensor(0.018), torch.maximum(wings.clamp_max(1), 0.8 * jawline))
    bar = (
        bar + 0.1 * ramp(coherence, 0.55, 0.2) * (1 - at.features) + 0.25 * ramp(at.to_mouth, 1, 3)
    )
    under_eye = at.spot(0.17, -0.015, 0.1, 0.035) * ramp(at.to_eyes, -1.5, -4)
    bar = bar + 0.08 * under_eye + 0.05 * ramp(at.to_lips, 1, 3) * ramp(at.to_mouth, -2, -4)
    lines = (torch.lerp(bold, thin * 1.25, 0.75 * at.features) - bar) / (0.02 + 0.55 * bar)
    details = (thin - 0.45 * bar - 0.02 * plain) / (0.01 + 0.35 * bar)

    rising = gradients(blur(at.to_eyes, 1.5))[1]
    lid = 1.9 * ramp(rising, -0.4, 0.5) - 0.6 - (at.to_eyes + 1.3).abs()
    seen = ramp(blur(smooth[:, :1], 6) / skin[:, :1], 0.3, 0.5)
    shaven = ramp(blur(_like(smooth, skin), 4), 0.35, 0.7)
    jaw = 3.6 * ramp(at.v, -0.1, 0.25) * shaven - 2.5 - at.to_face.abs()
    # Where the photo draws the jaw already, a second line would double it.
    jaw = jaw - 1.5 * ramp(blur(lines.clamp(0, 1), 3.5), 0.08, 0.25)
    under_lip = ramp(gradients(blur(at.to_lips, 1.5))[1], -0.2, -0.6) * ramp(at.u.abs(), 0.11, 0.03)
    under_lip = 3.3 * under_lip * shaven - 2.5 - (at.to_lips + 1.5).abs()
    drawn = torch.maximum(0.8 * lid - 2 * (1 - seen), 0.7 * torch.maximum(jaw, under_lip))
    return torch.maximum(lines, drawn).clamp(-2, 2), details.clamp(-2, 2)


def _directions(flow: Tensor) -> Tensor:
    """How nearly the flow runs along each of the brush textures, [1, STROKES, H, W]."""
    angles = torch.arange(STROKES).view(-1, 1, 1) * torch.pi / STROKES
    nearness = (flow[:, :1] * angles.cos() + flow[:, 1:] * angles.sin()).square()
    return blur((7 * nearness).softmax(1), 1.5)
