"""The slow, style-free half of the paint targets: one photo's colours, lines and shading.

`paint.mix` turns these into any style, pixel by pixel. Darkness is always judged against the
person's own skin, so that dark skin is neither inked over nor lightened.
"""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor

from ipgan.nets.studio.painter import STROKES
from ipgan.nets.studio.reader import doubled

from .abstraction import Abstraction, Edges, Person, abstracted
from .filters import bilateral, blur, gradients, limited, ramp
from .hair import sheen
from .lines import line_fields
from .regions import Regions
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


@dataclass(frozen=True)
class Colours:
    fine: Tensor
    smooth: Tensor
    flat: Tensor
    base: Tensor
    """Each place's own colour, unshaded."""
    uneven: Tensor
    """How the light on the skin departs from the cheeks'."""
    sparkle: Tensor
    """Where eyes and teeth were brightened, and no ink may go."""
    gleam: Tensor
    """The L* of the shine on dark hair."""


def ingredients(photo: Tensor, maps: Tensor, rough: Tensor) -> Tensor:
    """The `PLANES` [1, C, S, S] of a levelled `photo` in [0, 1].

    `maps` are the reader's, and `rough` is the person's matte in [0, 1], at half the size.
    """
    person = Person.of(photo, maps, rough)
    at, edges = person.at, Edges.of(person.lab)
    simple = abstracted(person, edges)
    colours = _colours(person, simple)
    sculpt = sculpting(at) * simple.on_skin
    lines, details = _lines(person, edges, simple, colours)
    strokes = doubled(_directions(edges.broad))
    attention = 0.5 + at.face + 2 * at.features + 4 * (1 - _clear(at))
    planes = {
        "fine": colours.fine,
        "smooth": colours.smooth,
        "flat": colours.flat,
        "form": _form(person, simple, sculpt),
        "pool": _pool(at, simple, colours),
        "shade": _shade(person, simple, colours, sculpt),
        "dark": _dark(person, simple, colours, sculpt),
        "lines": lines,
        "details": details,
        "blacks": _blacks(person, simple, colours),
        "strokes": strokes * (1 - 0.85 * at.features) * (1 - 0.3 * simple.bare),
        "matte": person.matte,
        "attention": attention * ramp(blur(person.matte, 3), 0, 0.2),
    }
    return torch.cat([planes[name] for name in PLANES], 1)


def _clear(at: Regions) -> Tensor:
    """All but the eyes and the open mouth."""
    return 1 - torch.maximum(at.eyes, at.mouth)


def _colours(person: Person, simple: Abstraction) -> Colours:
    """Evened out towards the skin on the face, and towards the local colour elsewhere."""
    at, skin, unit = person.at, person.skin, person.unit
    smooth, complexion = simple.smooth, simple.on_skin * (1 - at.lips)
    local = doubled(blur(bilateral(bilateral(simple.half, 6, 16 * unit), 9, 14 * unit), 1.0))
    base = torch.lerp(local, skin.expand_as(local), complexion)
    modelled = torch.stack([at.near_eyes, at.lips, at.brows]).amax(0)
    flat = smooth - limited(smooth - base, 16 * unit) * 0.66 * (1 - modelled)
    uneven = complexion * limited(blur(smooth, 14) - skin, 14 * unit)
    fine, bright, flat = (
        lively(colour, person.lab, at, skin, simple.on_skin)
        for colour in (simple.fine - 0.3 * uneven, smooth - 0.3 * uneven, flat)
    )
    white = (bright[:, :1] - smooth[:, :1]).div(12).clamp(0, 1) * (at.eyes + at.mouth)
    gleam = sheen(person.lab[:, :1], simple.locks, at)
    for colour, depth, edge in ((fine, 5.5, 1.3), (bright, 4.0, 1.8), (flat, 3.5, 3.5)):
        lock = torch.tanh(edge * simple.locks)
        colour[:, :1] += depth * (lock + 0.3 * lock.abs()) + gleam
    return Colours(fine, bright, flat, base, uneven, ramp(blur(white, 0.8), 0.25, 0.7), gleam)


def _shade(person: Person, simple: Abstraction, colours: Colours, sculpt: Tensor) -> Tensor:
    at, on_skin, light = person.at, simple.on_skin, simple.smooth[:, :1]
    lit = torch.lerp(light, blur(light, 2.5), on_skin * (1 - at.features))
    base = colours.base[:, :1]
    shade = (base - lit + 0.6 * colours.uneven[:, :1]) / (base + 22) * 2.6
    shade = shade * torch.lerp(torch.ones_like(person.gain), person.gain, on_skin)
    # Harsh light is softened, so that most of any face stays out of the shadow.
    harshness = blur(shade.abs() * on_skin, 24) / (blur(on_skin, 24) + 0.05)
    softening = (1 + (harshness / 0.26) ** 2).sqrt().lerp(torch.tensor(1.0), 1 - on_skin)
    shade = shade / softening + sculpt
    shade = torch.lerp(blur(shade, 1.2), blur(shade, 3.5), 0.7 * simple.bare)
    shade = shade - 0.2 * simple.locks - 0.3 * shine(at) * on_skin
    return (shade * _clear(at) * (1 - 0.6 * at.lips)).clamp(-0.6, 0.9)


def _form(person: Person, simple: Abstraction, sculpt: Tensor) -> Tensor:
    at, light = person.at, simple.smooth[:, :1]
    form = limited(blur(light, 1.5) - blur(light, 12), 9) * (1 - 0.7 * at.near_eyes)
    return form - 14 * person.unit * sculpt + 3 * simple.locks + 9 * shine(at) * simple.on_skin


def _pool(at: Regions, simple: Abstraction, colours: Colours) -> Tensor:
    light = simple.smooth[:, :1]
    loose = (1 - simple.on_skin) * (1 - torch.maximum(at.features, at.brows))
    thinned = loose * (100 - light) ** 2 / 900
    dried = limited(torch.hypot(*gradients(blur(light, 1.2))), 4) * (1 - at.features)
    return thinned + 2 * simple.locks - 0.45 * colours.gleam - dried


def _dark(person: Person, simple: Abstraction, colours: Colours, sculpt: Tensor) -> Tensor:
    drawn = colours.fine[:, :1]
    sharpened = drawn + 0.8 * (drawn - blur(drawn, 6)) * (1 - simple.bare)
    relative = 1 - sharpened / (0.72 * person.skin[:, :1] + 24)
    dark = 0.95 * limited(relative + 0.06, 1.5) * (1 - 0.35 * person.at.body) + 0.35 * sculpt
    return (dark - 0.08 * simple.locks).clamp(-0.2, 1.1)


def _lines(
    person: Person, edges: Edges, simple: Abstraction, colours: Colours
) -> tuple[Tensor, Tensor]:
    """The main lines and the finer ones, kept off the irises and the whites."""
    at, skin = person.at, person.skin
    logs = person.gain * (simple.calm[:, :1] + 0.25 * skin[:, :1] + 6).log()
    lines, details = line_fields(
        logs, simple.smooth, (edges.flow, edges.sweep), edges.coherence, at, skin, simple.on_skin
    )
    details = torch.maximum(details, -3 * simple.locks - 1.2)
    irises = ramp(at.to_eyes, 1, 3) * ramp(colours.fine[:, :1] / skin[:, :1], 0.25, 0.45)
    return lines - 4 * colours.sparkle - 2 * irises, details - 4 * colours.sparkle - 3 * irises


def _blacks(person: Person, simple: Abstraction, colours: Colours) -> Tensor:
    at, clear = person.at, _clear(person.at)
    blacks = ((0.2 * person.skin[:, :1] + 10 - simple.smooth[:, :1]) / 5).clamp_max(1.5)
    blacks = blacks - 2.2 * (simple.locks - 0.15).relu()
    blacks = blacks - 2.5 * at.beard * at.face * clear - 0.15 * colours.gleam
    return blacks - 4 * simple.on_skin * (1 - at.near_eyes) * clear - 4 * colours.sparkle


def _directions(flow: Tensor) -> Tensor:
    """How nearly the flow runs along each of the brush textures, [1, STROKES, H, W]."""
    angles = torch.arange(STROKES).view(-1, 1, 1) * torch.pi / STROKES
    nearness = (flow[:, :1] * angles.cos() + flow[:, 1:] * angles.sin()).square()
    return blur((7 * nearness).softmax(1), 1.5)
