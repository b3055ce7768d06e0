"""The exaggerated shape that the warp controller learns.

A face is turned to the front, so that pose is never exaggerated, and measured by a few traits.
Each trait's departure from that of similar faces is amplified, the most distinctive ones hardest.
Similar faces have the same pose, expression and age, so none of those is exaggerated either.
Lip thickness and nostril width are not traits: they only grow with the head. Eyes never shrink.
"""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor

from ipgan.geometry.rigid import frontal, rigid_fit
from ipgan.nets.studio.controller import BODY_PLACES, STEERED, on_face, rays
from ipgan.nets.studio.filters import ramp

from . import landmarks as L
from .maps import forehead


@dataclass(frozen=True)
class Trait:
    """How one trait is exaggerated. Amounts are natural logarithms of a ratio."""

    gain: float
    low: float
    high: float
    bias: float = 0.0
    """Added for everyone, on top of the artists' mean change."""


TRAITS = {
    "cheeks": Trait(2.2, -0.15, 0.12),
    "jaw": Trait(3.9, -0.3, 0.24),
    "chin_width": Trait(1.8, -0.14, 0.28, 0.03),
    "chin": Trait(3.4, -0.5, 0.34, -0.02),
    "nose": Trait(2.8, -0.32, 0.3, 0.01),
    "philtrum": Trait(0.9, -0.3, 0.2, -0.03),
    "mouth": Trait(2.3, -0.14, 0.24, 0.04),
    "length": Trait(1.0, -0.07, 0.08),
    "eyes": Trait(1.3, 0.04, 0.3, 0.13),
    "brows": Trait(1.2, -0.12, 0.28, 0.04),
    "brow_tilt": Trait(0.0, -0.04, 0.02, -0.005),
}
HEAD_SCALE, BODY_SCALE = 1.2, 0.58
_DISTINCTIVE = 0.55
"""The extra gain on a face's three most distinctive traits."""
_CHILD_GAIN, _PROFILE_GAIN = 0.25, 0.25
"""What is left of the exaggeration for a child, and for a face in profile."""
_CHILDLIKE = {"jaw": 0.04, "chin": -0.08, "nose": -0.1, "mouth": -0.07, "eyes": 0.08, "brows": 0.03}
"""What is added for a child."""
_FRIENDLINESS = 0.018
"""How far everyone's mouth turns up at the corners, in outer-eye spans."""
_NECK = (0.0, 0.5, 0.34)
"""Where the neck meets the head, on the average face."""


def measure(faces: Tensor) -> Tensor:
    """The traits [B, T] of frontal `faces` [B, 68, 3], relative to the outer-eye span."""
    x, y = (faces[..., :2] / (faces[:, 45, 0] - faces[:, 36, 0])[:, None, None]).unbind(2)

    def level(*indices: int) -> Tensor:
        return y[:, indices].mean(1)

    def log(length: Tensor) -> Tensor:
        return length.clamp_min(0.01).log()

    eyes = level(36, 39, 42, 45)
    values = {
        "cheeks": log(x[:, 14] - x[:, 2]),
        "jaw": log(x[:, 12] - x[:, 4]),
        "chin_width": log(x[:, 10] - x[:, 6]),
        "chin": log(level(8) - level(57)),
        "nose": log(level(31, 33, 35) - eyes),
        "philtrum": log(level(51) - level(33) + 0.05),
        "mouth": log(x[:, 54] - x[:, 48]),
        "length": log(level(8) - level(27)) - log(x[:, 15] - x[:, 1]),
        "eyes": log(level(40, 41, 46, 47) - level(37, 38, 43, 44) + 0.1),
        "brows": log(eyes - level(18, 19, 20, 23, 24, 25)),
        "brow_tilt": level(21, 22) - level(17, 26),
    }
    return torch.stack([values[name] for name in TRAITS], 1)


class Exaggerator:
    """Fitted to `faces` [N, 68, 3], which of them are a `child`'s [N, 1], and artists' `warps`."""

    def __init__(self, faces: Tensor, child: Tensor, average: Tensor, warps: Tensor) -> None:
        self.average = average
        faces = torch.cat([faces, L.mirrored(faces)])
        context, traits = self._context(faces, child.repeat(2, 1)), measure(frontal(faces, average))
        ridge = 1e-3 * torch.eye(context.shape[1])
        self.expected = torch.linalg.solve(context.T @ context + ridge, context.T @ traits)
        self.spread = (traits - context @ self.expected).abs().median(0).values * 1.48
        change = measure(frontal(warps[:, 1], average)) - measure(frontal(warps[:, 0], average))
        self.artists_mean = change.mean(0)
        self.artists_modes = torch.linalg.cholesky(change.T.corrcoef()).T

    def _context(self, faces: Tensor, child: Tensor) -> Tensor:
        """What makes faces similar: pose, expression, age, and last the fullness of their lips."""
        facing = torch.nn.functional.normalize(rigid_fit(faces, self.average)[0][:, 2], dim=1)
        yaw, pitch = facing[:, 0], facing[:, 1]
        _, y, z = frontal(faces, self.average).unbind(2)
        lift = 20 * (y[:, 62] - y[:, [60, 64]].mean(1))
        gap = 20 * (y[:, 66] - y[:, 62]).relu()
        drawn_back = 20 * (z[:, [48, 54]].mean(1) - z[:, [51, 57]].mean(1))
        lips = y[:, 62] - y[:, 51] + y[:, 57] - y[:, 66]
        pose = [torch.ones_like(yaw), yaw**2, pitch, pitch**2]
        expression = [lift, gap, (2 * gap).tanh(), lift * (2 * gap).tanh(), drawn_back]
        return torch.stack([*pose, *expression, child[:, 0], 10 * lips], 1)

    def amounts(
        self, faces: Tensor, child: Tensor, noise: Tensor, features: Tensor
    ) -> dict[str, Tensor]:
        """How much each trait changes, [B, 1] by name."""
        gain, low, high, bias = torch.tensor([[*vars(t).values()] for t in TRAITS.values()]).T
        context = self._context(faces, child)
        departure = measure(frontal(faces, self.average)) - context @ self.expected
        oddness = (departure / self.spread).abs()
        fourth = oddness.topk(4, 1).values[:, 2:].mean(1, keepdim=True)
        gain = gain * (0.8 + _DISTINCTIVE * torch.sigmoid(3 * (oddness - fourth)))
        turned = ramp(context[:, 1:2], 0.02, 0.25)
        trust = (1 - (1 - _CHILD_GAIN) * child) * (1 - (1 - _PROFILE_GAIN) * turned)
        change = trust * (gain * departure + 0.25 * self.artists_mean) + bias
        # Noise follows the ways in which artists differ. Some of it acts past the limits, so that
        # a trait that is already at its limit still varies.
        whim = noise[:, : len(TRAITS)] @ self.artists_modes
        half = (high - low) / 2
        change, rest = change + 0.5 * half * whim - bias, bias.clamp(low + 0.02, high - 0.02)
        room = torch.where(change > 0, high - rest, rest - low)
        change = rest + room * torch.tanh(change / room)
        change = change + 0.28 * half * whim.clamp(-1.5, 1.5)
        change = change + child * torch.tensor([_CHILDLIKE.get(name, 0.0) for name in TRAITS])
        amounts = dict(zip(TRAITS, change.split(1, 1), strict=True))
        # Full lips drawn very wide are a racist cliché, whoever they belong to.
        full = ((context[:, -1:] - 0.8) / 0.3).clamp(0, 1)
        amounts["mouth"] = amounts["mouth"] - 0.8 * full * amounts["mouth"].relu()
        eyes, nose, mouth, jaw, brow = features[:, :STEERED].split(1, 1)
        amounts["eyes"] = amounts["eyes"].relu() + 0.16 * eyes
        amounts["nose"] = amounts["nose"] + 0.2 * nose
        amounts["nostrils"] = 0.24 * nose
        amounts["profile"] = 0.02 * (1 - child) + 0.12 * amounts["nose"].relu()
        amounts["mouth"] = amounts["mouth"] + 0.18 * mouth
        amounts["chin"] = amounts["chin"] + 0.28 * jaw
        amounts["jaw"] = amounts["jaw"] + 0.12 * jaw
        amounts["chin_width"] = amounts["chin_width"] + 0.14 * jaw
        amounts["forehead"] = 0.3 * brow + 0.17 * noise[:, len(TRAITS) :]
        return amounts

    def __call__(
        self, faces: Tensor, reach: Tensor, child: Tensor, noise: Tensor, features: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The control points of `faces` [B, 68, 3] and their displacements, each [B, K, 2]."""
        matrix, shift = rigid_fit(faces, self.average)
        front = (faces - shift) @ matrix.inverse()
        amounts = self.amounts(faces, child, noise, features)
        scale = matrix[:, 0].norm(dim=1, keepdim=True)

        # A tall crown grows and a low one shrinks; the skull gives way to a heavy jaw.
        crown = reach[:, 3:6].mean(1, keepdim=True) / scale
        height = -0.08 + 0.1 * torch.tanh(8 * (crown - 0.63)) - 0.1 * amounts["jaw"]
        height = (
            (height + 0.5 * amounts["length"]) * (1 - child) - 0.12 * child + amounts["forehead"]
        )
        width = 0.02 + 0.5 * amounts["cheeks"] - 0.3 * amounts["jaw"] - 0.5 * amounts["length"]
        width = width * (1 - 0.7 * child) + 0.35 * amounts["forehead"]
        hairline = forehead(self.average)[::2].expand(len(faces), -1, -1)
        reshaped = _reshaped(front, amounts)
        brows, new_brows = (f[:, 17:27, 1].mean(1, keepdim=True) for f in (front, reshaped))
        new_hairline = hairline.clone()
        new_hairline[..., 0] *= width.exp()
        new_hairline[..., 1] = new_brows + (hairline[..., 1] - brows) * height.exp()

        def posed(face: Tensor, line: Tensor) -> Tensor:
            return (torch.cat([on_face(face), line], 1) @ matrix + shift)[..., :2]

        before, after = posed(front, hairline), posed(reshaped, new_hairline)
        rim, new_rim = _rim(faces[..., :2], before, after, reach, matrix[:, 0, 2:] / scale)
        before, after = torch.cat([before, rim], 1), torch.cat([after, new_rim], 1)

        # The head grows about its own middle, less if it has grown already.
        middle, new_middle = ((p[:, 4:5] + p[:, -5:-4]) / 2 for p in (before, after))
        growth = (after[:, 4:5] - after[:, -5:-4]).norm(dim=2, keepdim=True) / 1.25
        after = middle + (after - new_middle) * HEAD_SCALE / (growth / scale[..., None]) ** 0.4

        under = (torch.tensor([_NECK]) @ matrix + shift)[:, 0, 0]
        neck = torch.stack([under, faces[:, 8, 1]], 1)[:, None]
        body = torch.tensor(BODY_PLACES) * scale[..., None]
        sideways = (after - before)[:, :9, 0].mean(1, keepdim=True)
        sideways = sideways + (HEAD_SCALE - 1) * (
            neck[..., 0] - before[:, :9, 0].mean(1, keepdim=True)
        )
        new_neck = torch.stack([neck[..., 0] + sideways, after[:, 4:5, 1] + 0.01], 2)
        points = torch.cat([before, neck + body], 1)
        return points, torch.cat([after, new_neck + body * BODY_SCALE], 1) - points


def _reshaped(faces: Tensor, amounts: dict[str, Tensor]) -> Tensor:
    """Frontal `faces` with each trait changed by its amount."""
    x, y, z = faces.unbind(2)
    grow = {name: amount.exp() - 1 for name, amount in amounts.items()}
    eyes = y[:, [36, 39, 42, 45]].mean(1, keepdim=True)
    nose, lip, under, chin = (
        y[:, [31, 33, 35]].mean(1, keepdim=True),
        y[:, 51:52],
        y[:, 57:58],
        y[:, 8:9],
    )

    def within(top: Tensor, bottom: Tensor) -> Tensor:
        return torch.minimum((y - top).relu(), (bottom - top).relu())

    dy = grow["nose"] * within(eyes, nose) + grow["philtrum"] * within(nose, lip)
    dy = dy + grow["chin"] * within(under, chin)
    # The mouth and the base of the nose move whole, and the jaw line stretches evenly.
    dy[:, 48:] = dy[:, 51:52]
    dy[:, 30:36] = grow["nose"] * (nose - eyes) * torch.tensor([1.1, 0.9, 1, 1.05, 1, 0.9])
    dy[:, :17] = (dy[:, :17] + dy[:, 8:9] * (within(eyes, chin) / (chin - eyes))[:, :17]) / 2
    dx, dz = torch.zeros_like(x), torch.zeros_like(z)
    dz[:, 29:36] = -amounts["profile"] * torch.tensor([0.55, 0.55, 0.1, 0.2, 0.25, 0.2, 0.1])
    dx[:, 31:36] = (x[:, 31:36] - x[:, 33:34]) * grow["nostrils"]

    # A wide mouth pushes the jaw out before it can run into it.
    jaw = torch.maximum(grow["jaw"], 0.75 * grow["mouth"] - 0.2)
    widths = [
        0.75 * grow["cheeks"] + 0.1 * jaw - 0.5 * grow["length"],
        0.55 * grow["cheeks"] + 0.5 * jaw - 0.4 * grow["length"],
        jaw,
        0.35 * jaw + 0.65 * grow["chin_width"],
    ]
    dx[:, :17:2] = x[:, :17:2] * torch.cat([*widths, 0 * jaw, *widths[::-1]], 1)
    dx[:, 48:] = (x[:, 48:] - x[:, [48, 54]].mean(1, keepdim=True)) * grow["mouth"]
    span = x[:, 45:46] - x[:, 36:37]
    dy[:, [48, 54]] -= _FRIENDLINESS * span
    dy[:, :17] += 0.5 * grow["length"] * (y[:, :17] - eyes)
    dy[:, 27:36] += 0.5 * grow["length"] * (y[:, 27:36] - eyes)
    dy[:, 48:] += 0.5 * grow["length"] * (lip - eyes)

    for eye, brow, side in zip(L.EYES, L.BROWS, (-1, 1), strict=True):
        centre_x, centre_y = x[:, eye].mean(1, keepdim=True), y[:, eye].mean(1, keepdim=True)
        dx[:, eye] = (x[:, eye] - centre_x) * 0.85 * grow["eyes"]
        dy[:, eye] = (y[:, eye] - centre_y) * 1.65 * grow["eyes"]
        outward = side * (x[:, brow] - x[:, brow].mean(1, keepdim=True))
        dx[:, brow] = side * outward * 0.5 * grow["eyes"]
        lift = (y[:, brow] - eyes) * (grow["brows"] + 0.3 * grow["eyes"])
        dy[:, brow] = lift - 5 * outward * span * amounts["brow_tilt"]

    # Eyes keep pace with a face that grows, and lips with one that shrinks.
    rim = faces[:, :17:2, :2]
    moved = rim + torch.stack([dx, dy], 2)[:, :17:2]
    growth = (moved.var(1).sum(1, keepdim=True) / rim.var(1).sum(1, keepdim=True)).sqrt() - 1
    for eye in L.EYES:
        dy[:, eye] += (y[:, eye] - y[:, eye].mean(1, keepdim=True)) * growth.relu()
    dy[:, 48:] += (y[:, 48:] - lip) * (growth.clamp_max(0) - 0.02)
    return faces + torch.stack([dx, dy, dz], 2)


def _rim(
    landmarks: Tensor, face: Tensor, new_face: Tensor, reach: Tensor, turn: Tensor
) -> tuple[Tensor, Tensor]:
    """Points on the head's outline, which ride on the nearest part of the face's own rim."""
    origin, directions = rays(landmarks)
    edge = [*range(9), -3, -2, -1]
    least = ((face - origin) @ directions.T).amax(1) + 0.09
    most = least + torch.tensor([0.1, 0.25, 0.4, 0.5, 0.5, 0.5, 0.4, 0.25, 0.1])
    radius = torch.minimum(torch.maximum(reach, least), most)
    rim = origin + radius[..., None] * directions
    nearness = (-torch.cdist(rim, face[:, edge]) / 0.06).softmax(2)
    carried = nearness @ (new_face - face)[:, edge]
    # Big hair gets bigger, and bare ears stand out. Long hair narrows towards the small body, or it
    # would end in a corner on each side.
    thickness = (radius - least).clamp_max(0.2)
    fuller = thickness * torch.tensor([-0.1, 0.1, 0.15, 0.15, 0.15, 0.15, 0.15, 0.1, -0.1])
    # The back of a turned head says little, and would dwarf the face.
    fuller = fuller - 0.1 * (radius - 0.35).relu() * (-turn * directions[:, 0]).relu()
    fuller = fuller + (0.02 - 0.1 * thickness) * directions[:, 0] ** 4
    return rim, rim + carried + fuller[..., None] * directions
