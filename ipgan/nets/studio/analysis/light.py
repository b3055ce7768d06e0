"""Takes the room's light out of a photo, and finds the person's own skin colour.

Hue is corrected freely, towards the narrow range that all skin lies in. Lightness is the
photo's, raised as far as things other than skin show it to be dim: dark skin is not underexposure.
Where the eyes' whites show the face to be badly lit, the reader's estimate of its tone leads.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ....vector.canvas import Colour
from ..colour import LUMA, luma, to_lab, to_rgb
from ..filters import ramp
from .marks import LOWER_LID, UPPER_LID
from .regions import Regions
from .view import View, grey

_SKIN_L, _SKIN_A, _SKIN_B = (30, 45, 60, 72, 85), (14, 17, 16, 14, 11), (16, 23, 24, 20.5, 16)
"""The usual a* and b* of skin at each L*."""
_SKIN_RANGE = 2.4
"""How far a person's own a* and b* may lie from that."""
_DARKEST, _LIGHTEST = 35.0, 82.0
"""Beyond these, features cannot be told from the skin."""
_FACE_OVER_CHEEK = 0.92
"""A face as a whole is this much darker than its cheeks."""
_MOST_DIMNESS = 0.62
_MIDDLE_TONE, _TONE_SPREAD = 62.0, 1.5
_DARK_TONES = (48, 60)
_WHITES = (42, 62)
"""The L* of eye whites in poor light and in good."""
_LEAST_COLOUR = 0.012
_CHEEKS = (116, 118, 100, 36, 205, 187, 147)


@dataclass(frozen=True)
class Light:
    skin: Colour
    gains: Colour
    """The factors on sRGB that take the light's colour and dimness out."""
    monochrome: bool

    def corrected(self, photo: Tensor) -> Tensor:
        return (photo * torch.from_numpy(self.gains).float().view(3, 1, 1)).clamp_max_(1)

    def evening(self, view: View, regions: Regions, photo: Tensor) -> Tensor:
        """The factors on a corrected `photo` that make every broad part of the face its `skin`."""
        bare = regions.seen["face"] ** 4 * (1 - regions.beard) * grey(photo) ** 2
        local = view.mean(photo, bare, 0.17) + 0.01
        skin = torch.from_numpy(self.skin).float().view(3, 1, 1) * _FACE_OVER_CHEEK + 0.01
        return (skin / local).clamp(0.4, 3) ** (regions.face * ramp(regions.head, 0.0, 0.2))


def find_light(view: View, regions: Regions, in_photo: Tensor, tone: float | None) -> Light:
    """`tone` is the L* that the reader expects of this skin in good light."""
    cheeks = view.mask(*view.both(_CHEEKS))
    weights = (cheeks + 0.1 * regions.face * regions.head) * (regions.seen["face"] ** 2 + 0.01)
    seen = typical(view.small, weights, 0.25, 0.8) + 0.004
    whites = _eye_whites(view)
    gain = float(np.exp(_dimness(view, regions, in_photo, whites)))
    light, *hue = to_lab(seen * min(gain, 1 / seen.max()))
    if tone is not None:
        light = _in_good_light(to_lab(seen)[0], light, tone, whites)
    light = float(np.logaddexp(light / 4, _DARKEST / 4) * 4)
    light = float(-np.logaddexp(-light / 3, -_LIGHTEST / 3) * 3)
    if _is_monochrome(view.small[:, in_photo > 0.5]):
        skin = to_rgb((light, 0, 0))
        return Light(skin, gain * luma(seen) / seen, True)
    usual = np.array([np.interp(light, _SKIN_L, each) for each in (_SKIN_A, _SKIN_B)])
    departure = hue - usual
    length = np.hypot(*departure) + 1e-6
    # A large departure is the light's, and says nothing of the person.
    own = _SKIN_RANGE * np.tanh(length / _SKIN_RANGE / 1.5) / (1 + (length / 16) ** 2)
    skin = to_rgb((light, *(usual + departure * own / length)))
    # Hair and clothes are corrected for the room's tint, as far as the skin bears it out.
    implied, room = (
        _tint(seen / skin),
        _room_tint(view, in_photo * (1 - regions.face * regions.head)),
    )
    cast = np.exp(-np.clip(implied @ room / (room @ room + 1e-3), 0, 0.9) * room).clip(0.5, 2)
    return Light(skin, gain * cast / np.dot(cast, LUMA), False)


def _in_good_light(seen: float, raised: float, tone: float, whites: float) -> float:
    """The skin's L*, from the photo's own, that `raised` by its dimness, and the reader's `tone`.

    Bright eye `whites` show that the face is well lit, and then the photo's own stands.
    """
    # The reader hedges towards the middle, which would lighten dark skin and darken pale skin.
    tone = _MIDDLE_TONE + _TONE_SPREAD * (tone - _MIDDLE_TONE)
    own = min(raised, max(tone, seen))
    trust = np.interp(whites, _WHITES, (0.85, 0.1))
    # Dark eyes in dark skin look like poor light, so such skin is hardly lightened on that ground.
    if tone > own:
        trust *= np.interp(tone, _DARK_TONES, (0.2, 1))
    return float(own + (tone - own) * trust)


def _eye_whites(view: View) -> float:
    """Their L*."""
    upper, lower = view.both([UPPER_LID, LOWER_LID])[..., 1:-1, None].transpose(1, 0, 2, 3)
    eyes = view.at(grey(view.photo), upper + (lower - upper) * np.array([0.3, 0.5, 0.7]))
    return float(to_lab([np.quantile(eyes, 0.95)] * 3)[0])


def typical(photo: Tensor, weights: Tensor, low: float = 0.25, high: float = 0.75) -> Colour:
    """The mean colour of the pixels whose brightness ranks from `low` to `high`, by weight."""
    photo, weights = photo[:, ::2, ::2], weights[::2, ::2]
    chosen = weights >= 0.05 * weights.max()
    colours, weights = photo[:, chosen], weights[chosen] + 1e-9
    order = colours.sum(0).argsort()
    rank = weights[order].cumsum(0) / weights.sum()
    share = rank.clamp(low, high).diff(prepend=rank.new_tensor([low]))
    return ((colours[:, order] * share).sum(1) / share.sum()).double().numpy()


def _dimness(view: View, regions: Regions, in_photo: Tensor, whites: float) -> float:
    """The log of the gain that the photo lacks, by its clothes, room, highlights and eyes."""

    def lack(weights: Tensor, low: float, high: float, usual: float) -> float:
        if float(weights.sum()) < 20:
            return 0.0
        return max(usual - to_lab(typical(view.small, weights, low, high))[0], 0)

    highlights = (view.small.amax(0) * regions.person)[::2, ::2].flatten().topk(14).values[-1]
    brightest = to_lab([highlights] * 3)[0]
    around = 0.0021 * lack(regions.seen["clothes"] ** 4, 0.7, 0.95, 75)
    around += 0.002 * lack(in_photo * (1 - regions.person), 0.2, 0.8, 65)
    around += 0.0046 * max(92 - brightest, 0)
    # Bright eyes show that a dark room and dark clothes are just that.
    return min(
        around * np.interp(whites, (35, 60), (1, 0.15)) + 0.0025 * max(50 - whites, 0),
        _MOST_DIMNESS,
    )


def _tint(colour: Colour) -> Colour:
    logs = np.log(colour + 1e-3)
    return logs - logs.mean()


def _room_tint(view: View, weights: Tensor) -> Colour:
    """The tint of the bright things in the room, which mostly have the light's own."""
    powers = (view.small[:, ::2, ::2] ** 6 * weights[::2, ::2]).sum((1, 2)) + 1e-9
    return _tint((powers / powers.max()).double().numpy() ** (1 / 6))


def _is_monochrome(pixels: Tensor) -> bool:
    """Whether the colour of `pixels` [3, N] follows from their brightness, and is faint."""
    pixels = pixels[:, ::5]
    if pixels.shape[1] < 16:
        return False
    light = pixels.mean(0)
    powers = torch.stack([light**0, light, light**2], 1)
    tint = (pixels - light).T
    fit = torch.linalg.solve(powers.T @ powers + 1e-3 * torch.eye(3), powers.T @ tint)
    rest = (tint - powers @ fit).abs().amax(1).quantile(0.97)
    return bool(rest < _LEAST_COLOUR * (0.3 + light.mean()) and tint.abs().mean() < 0.06)
