"""Heads that the photo cuts off."""

import numpy as np
import pytest
import torch
from PIL import Image

from ipgan import bundled
from ipgan.geometry.spline import pixel_grid
from ipgan.nets.studio.crown import finished

SKIN, HAIR, WALL = torch.tensor([[0.6, 0.2, 0], [-0.7, -0.8, -0.9], [-1, 0, 1]]).view(3, 3, 1, 1)
X, Y = pixel_grid(256, 256)[0].unbind(2)
RADIUS = torch.hypot(X, Y)
MAPS = 40 * torch.stack([0.7 - RADIUS, 0.45 - RADIUS])[None]


def redrawn(hair, inside):
    """A round head, and the same after the part beyond `inside` was lost and finished."""
    whole = torch.where(RADIUS < 0.45, SKIN, torch.where(RADIUS < 0.7, hair, WALL))[None]
    cut = torch.where(inside < 0, WALL, whole)
    return whole, finished(cut, MAPS, torch.zeros(1, 68, 2), inside[None, None])


@pytest.mark.parametrize("hair", [HAIR, SKIN], ids=["hair", "bald"])
@pytest.mark.parametrize("inside", [Y + 0.6, Y + 0.35, 0.8 * Y + 0.6 * X + 0.4])
def test_a_round_head_is_put_back(hair, inside):
    whole, result = redrawn(hair, inside)
    lost = (inside < 0) & (RADIUS < 0.68) & (Y < -0.12) & ((RADIUS - 0.45).abs() > 0.03)
    assert lost.sum() > 300
    assert (result - whole).abs()[..., lost].max() < 0.05
    assert torch.equal(result[..., inside > 0.07], whole[..., inside > 0.07])


def test_a_head_that_is_whole_is_left_alone():
    whole, result = redrawn(HAIR, Y + 0.74)
    assert torch.equal(result, whole)


def test_a_black_hat_that_the_photo_cuts_off_stays_black(artist):
    photo = np.array(Image.open(bundled.EXAMPLES[1]))
    photo[photo[..., 2] > 1.3 * photo[..., 0] + 50] = 255  # A white wall, for the blue one.
    top = round(artist.prepare(photo).alignment.to_photo((0, -0.5))[1])
    result = artist.draw(photo[top:], style="oil", alpha=0, backdrop="transparent")
    pixels = np.asarray(result.image)
    # The photo ends near row 125.
    added = pixels[:110][pixels[:110, :, 3] == 255]
    assert len(added) > 3000
    assert added[:, :3].mean(0).max() < 50
