"""The pipeline asks nothing of a preset but its interface."""

import numpy as np
import torch

from ipgan import Caricaturist, bundled
from ipgan.geometry.alignment import Frame
from ipgan.nets.base import Model


class Bare(Model):
    """It has a head, and neither a matte nor an opinion of faces. It doubles the head's size."""

    frame, head = Frame.of_papers(64), slice(4)

    def __init__(self):
        super().__init__()
        self.points = torch.nn.Parameter(0.6 * torch.tensor([[[-1, 0], [1, 0], [0, -1], [0, 1]]]))

    def encode(self, photos):
        return {"face": photos}

    def decode(self, content, codes):
        return content["face"]

    def encode_style(self, images):
        return torch.zeros(1, 1)

    def style_code(self, style):
        return torch.zeros(1, 1)

    def control(self, content, noise=0.0, seed=0, features=None):
        return self.points.detach(), self.points.detach()


def test_a_head_with_no_matte_is_kept_in_the_picture():
    result = Caricaturist(Bare()).draw(bundled.EXAMPLES[0], size=64)
    assert result.zoom < 0.8 and 0.8 < np.abs(result.handles).max() < 1
