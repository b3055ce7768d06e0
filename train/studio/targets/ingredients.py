"""The slow, style-free half of the paint targets: one photo's colours, lines and shading.

`paint.mix` turns these into any style, pixel by pixel. Darkness is always judged against the
person's own skin, so that dark skin is neither inked over nor lightened.
"""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from ipgan.nets.studio.painter import STROKES, cheek_mean, complexion
from ipgan.nets.studio.reader import doubled

from .colour import to_lab
from .cutout import despilled, snapped, without_background
from .filters import along, bilateral, blur, gradients, limited, ramp, tangents
from .hair import beard, crown, sheen, strands
from .lines import line_fields
from .regions import Regions, like_skin
from .retouch import lively, sculpting, shine

PLANES = {
    "fine": 3,  # Lab colour, lightly abstracted
    "smooth": 3,  # Lab colour, strongly abstracted
    "flat": 3,  # Lab colour with most shading taken out
    "form": 1,  # L* that makes the face look rounder
    "pool": 1,  # L* that a wash adds or takes away
    "shade": 1,  # shadow against the local colour; negative in highlights
    "dark": 1,  # darkness against the skin
    "lines": 1,  # positive on a line, as are the next two
    "details": 1,
    "blacks": 1,
    "strokes": STROKES,
    "matte": 1,  # the person
    "attention": 1,  # how much an error matters here
}


def ingredients(photo: Tensor, maps: Tensor, rough: Tensor) -> Tensor:
    """The `PLANES` [1, C, S, S] of a levelled `photo` in [0, 1].

    `maps` are the reader's, and `rough` is the person's matte in [0, 1], at half the size.
    """
    at = Regions(maps)
    matte = snapped(photo, rough, at)
    lab = without_background(to_lab(photo), matte)
    skin = cheek_mean(lab, maps)
    lab = despilled(lab, matte, (1 - at.face) * (1 - at.body) * (1 - like_skin(lab, skin)))
    # Dark skin and flat light both mean small differences, which must count as much.
    unit = (skin[:, :1] + 25) / 85
    gain = complexion(photo * 2 - 1, maps)[:, 3:]
    # Likeness lies in the face's faint modelling, so less of that is smoothed away.
    tolerance = (7 - 3.8 * at.face) * unit / gain
    whiskers, stubble = beard(lab, at, skin, unit)

    # Abstraction: smooth along edges and not across them, least on the features.
    flow, coherence = tangents(lab, 2.5)
    broad, _ = tangents(F.avg_pool2d(lab, 2), 3.0)
    calm = bilateral(lab, 1.5, tolerance)
    fine = along(calm, flow * (1 - 0.35 * at.face), 2.6)
    tolerance, on_face = F.avg_pool2d(tolerance, 2), F.avg_pool2d(at.face, 2)
    half = bilateral(F.avg_pool2d(fine, 2), 1.5, tolerance)
    half = torch.lerp(bilateral(half, 3, tolerance), half, 0.5 * on_face)
    half = along(half, broad * (1 - 0.45 * on_face), 3.0)
    smooth = doubled(half)
    # Strong edges keep their full sharpness.
    lost = fine - doubled(F.avg_pool2d(fine, 2))
    smooth = smooth + lost * ramp(blur(lost[:, :1].abs(), 1.5), 0.8 * unit, 2.5 * unit)
    fringe, scalp = crown(lab, at, skin, unit)
    fleshy = like_skin(smooth, skin) * (1 - whiskers) * (1 - fringe)
    on_skin = torch.stack([at.face, at.neck, at.ears, scalp]).amax(0) * fleshy
    bare = at.face * (1 - at.features) * (1 - at.brows) * fleshy
    fine = torch.lerp(fine, smooth, 0.2 * bare)
    crisp = calm + 0.7 * (calm - blur(calm, 1.5))
    fine = torch.lerp(fine, crisp, torch.maximum(at.near_eyes, at.mouth))
    smooth = torch.lerp(smooth, fine, torch.maximum(at.features, 0.6 * at.brows))

    for colour in (fine, smooth):
        colour[:, :1] += stubble

    # Flat light gets its relief back, and faint brows are darkened.
    relief = limited(blur(smooth[:, :1], 1.0) - blur(smooth[:, :1], 10), 10 * unit) * at.face
    brows = ramp(at.to_brows, -2, 3) * ramp(relief, 1.5, -3)
    for colour in (fine, smooth):
        colour[:, :1] += 0.9 * (gain - 0.9).relu() * relief - 7 * unit * brows

    hair = (1 - at.body) * (1 - torch.maximum(at.features, at.brows)) * (1 - on_skin)
    sweep, combed = tangents(lab, 4.5)
    hair = hair * (1 - fleshy * ramp(combed, 0.6, 0.3))  # A shaved head has no locks.
    locks = strands(lab[:, :1], sweep, 0.3 + 0.9 * fleshy) * hair * ramp(blur(matte, 3), 0.6, 0.95)

    # Colour: evened out towards the skin on the face, and the local colour elsewhere.
    local = doubled(blur(bilateral(bilateral(half, 6, 16 * unit), 9, 14 * unit), 1.0))
    base = torch.lerp(local, skin.expand_as(local), on_skin * (1 - at.lips))
    flat = smooth - limited(smooth - base, 16 * unit) * 0.66 * (
        1 - torch.stack([at.near_eyes, at.lips, at.brows]).amax(0)
    )
    even = on_skin * (1 - at.lips) * limited(blur(smooth, 14) - skin, 14 * unit)
    colours = [
        lively(c, lab, at, skin, on_skin) for c in (fine - 0.3 * even, smooth - 0.3 * even, flat)
    ]
    white = (colours[1][:, :1] - smooth[:, :1]).div(12).clamp(0, 1) * (at.eyes + at.mouth)
    gleam = sheen(lab[:, :1], locks, at)
    for colour, depth, edge in zip(colours, (5.5, 4.0, 3.5), (1.3, 1.8, 3.5), strict=True):
        lock = torch.tanh(edge * locks)
        colour[:, :1] += depth * (lock + 0.3 * lock.abs()) + gleam
    clear = 1 - torch.maximum(at.eyes, at.mouth)

    # Shading, lines and darks.
    light = smooth[:, :1]
    sculpt = sculpting(at) * on_skin
    lit = torch.lerp(light, blur(light, 2.5), on_skin * (1 - at.features))
    shade = (base[:, :1] - lit + 0.6 * even[:, :1]) / (base[:, :1] + 22) * 2.6
    shade = shade * torch.lerp(torch.ones_like(gain), gain, on_skin)
    # Harsh light is softened, so that most of any face stays out of the shadow.
    harshness = blur(shade.abs() * on_skin, 24) / (blur(on_skin, 24) + 0.05)
    shade = (
        shade / (1 + (harshness / 0.26) ** 2).sqrt().lerp(torch.tensor(1.0), 1 - on_skin) + sculpt
    )
    shade = (
        torch.lerp(blur(shade, 1.2), blur(shade, 3.5), 0.7 * bare)
        - 0.2 * locks
        - 0.3 * shine(at) * on_skin
    )
    shade = shade * clear * (1 - 0.6 * at.lips)
    form = blur(light, 1.5) - blur(light, 12)
    form = limited(form, 9) * (1 - 0.7 * at.near_eyes) - 14 * unit * sculpt + 3 * locks
    form = form + 9 * shine(at) * on_skin
    logs = gain * (calm[:, :1] + 0.25 * skin[:, :1] + 6).log()
    lines, details = line_fields(logs, smooth, (flow, sweep), coherence, at, skin, on_skin)
    irises = ramp(at.to_eyes, 1, 3) * ramp(colours[0][:, :1] / skin[:, :1], 0.25, 0.45)
    sparkle = ramp(blur(white, 0.8), 0.25, 0.7)

    drawn = colours[0][:, :1]
    relative = 1 - (drawn + 0.8 * (drawn - blur(drawn, 6)) * (1 - bare)) / (0.72 * skin[:, :1] + 24)
    dark = 0.95 * limited(relative + 0.06, 1.5) * (1 - 0.35 * at.body) + 0.35 * sculpt
    dark = dark - 0.08 * locks
    blacks = ((0.2 * skin[:, :1] + 10 - light) / 5).clamp_max(1.5) - 2.2 * (locks - 0.15).relu()
    blacks = blacks - 2.5 * at.beard * at.face * clear - 0.15 * gleam
    thinned = (1 - on_skin) * (1 - torch.maximum(at.features, at.brows)) * (100 - light) ** 2 / 900
    edges = torch.hypot(*gradients(blur(light, 1.2)))
    planes = {
        **dict(zip(("fine", "smooth", "flat"), colours, strict=True)),
        "form": form,
        "pool": thinned + 2 * locks - 0.45 * gleam - limited(edges, 4) * (1 - at.features),
        "shade": shade.clamp(-0.6, 0.9),
        "dark": dark.clamp(-0.2, 1.1),
        "lines": lines - 4 * sparkle - 2 * irises,
        "details": torch.maximum(details, -3 * locks - 1.2) - 4 * sparkle - 3 * irises,
        "blacks": blacks - 4 * on_skin * (1 - at.near_eyes) * clear - 4 * sparkle,
        "strokes": doubled(_directions(broad)) * (1 - 0.85 * at.features) * (1 - 0.3 * bare),
        "matte": matte,
        "attention": (0.5 + at.face + 2 * at.features + 4 * (1 - clear))
        * ramp(blur(matte, 3), 0, 0.2),
    }
    return torch.cat([planes[name] for name in PLANES], 1)


def _directions(flow: Tensor) -> Tensor:
    """How nearly the flow runs along each of the brush textures, [1, STROKES, H, W]."""
    angles = torch.arange(STROKES).view(-1, 1, 1) * torch.pi / STROKES
    nearness = (flow[:, :1] * angles.cos() + flow[:, 1:] * angles.sin()).square()
    return blur((7 * nearness).softmax(1), 1.5)
