"""The labeller's own logic, with stand-ins for DINOv2 and SAM 2."""

from types import SimpleNamespace

import torch

from train.studio.labelling.probes import CLASSES
from train.studio.labelling.sharpening import sharpened
from train.studio.labelling.tracing import CELLS, X, Y, trace


def disc(x, y, radius):
    return torch.hypot(X - x, Y - y) < radius


def test_the_trace_is_the_sitter_and_not_the_pair_or_the_face_alone():
    face, head, stranger = disc(0, 0.1, 0.35), disc(0, -0.05, 0.6), disc(0.9, 0, 0.33)
    parts = dict.fromkeys(CLASSES, torch.zeros(CELLS, CELLS))
    parts |= {"face": (face | stranger).float(), "hair": (head & ~face).float()}
    parts["background"] = (~(head | stranger)).float()
    asked = []

    def sam(input_points, input_labels, input_masks=None, **_):
        asked.append((input_points[0, 0], input_labels[0, 0]))
        holed = head & ~disc(0, -0.45, 0.06) | disc(-1, 1, 0.1)
        tries = torch.stack([face, head | stranger, holed]) * 20.0 - 10
        return SimpleNamespace(
            pred_masks=tries[None, None] if input_masks is None else input_masks[None]
        )

    matte = trace(sam, [], parts, face, torch.ones(CELLS, CELLS, dtype=torch.bool))
    assert torch.equal(matte > 0.5, head)
    points, labels = asked[0]
    column, row = (points // 4).long().T
    assert head[row, column].equal(labels == 1) and stranger[row, column].equal(labels == 0)
    assert (labels == 0).any()


def test_a_coarse_edge_moves_onto_the_photos_own():
    truth = (X > 0.07).float()
    photo = torch.tensor([0.1, 0.1, 0.1]).view(3, 1, 1) + truth * torch.tensor(
        [0.7, 0.5, 0.4]
    ).view(3, 1, 1)
    coarse = (12 * X).sigmoid()
    noise = torch.randn(2, 1, 4, 28, 28, generator=torch.Generator().manual_seed(0))
    parts = sharpened(torch.stack([1 - coarse, coarse]), photo, list(noise), torch.ones_like(X))
    assert ((coarse > 0.5) != truth).sum() > 300 and ((parts[1] > 0.5) != truth).sum() == 0
