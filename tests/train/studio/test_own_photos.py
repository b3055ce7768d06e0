"""Retraining `studio` from a user's own photos.

By default they are labelled offline. With `--finder fan`, face-alignment's real loader reads
stand-in weights, and hooks give its networks dlib's answers.
"""

import json
import shutil

import face_alignment
import numpy as np
import pytest
import torch
from face_alignment.models import FAN, ResNetDepth
from PIL import Image

from ipgan import bundled
from ipgan.faces import make_finder
from ipgan.faces.mesh import head_alignment
from ipgan.images import open_photo, to_image
from ipgan.nets.studio.parts import VIEW
from ipgan.nets.studio.reader import FRAME
from train.metrics.judge import DlibFace
from train.studio.prepare import LARGE


def heatmaps(_network, crops):
    image = to_image(crops[0] * 2 - 1)
    points = DlibFace(image, np.array(make_finder().largest(open_photo(image))[0].five)).points
    y, x = torch.meshgrid(*[torch.arange(64) + 0.5] * 2, indexing="ij")
    return [torch.stack([1 / (1 + torch.hypot(x - a, y - b)) for a, b in points / 4])[None]]


def depths(_network, _inputs):
    """The nose is nearest, and so the highest."""
    return torch.where(torch.arange(68) == 30, 30.0, 0.0)[None]


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    folder = tmp_path / "hub" / "checkpoints"
    folder.mkdir(parents=True)
    files = dict.fromkeys(("2DFAN-4", "3DFAN-4"), FAN(4).state_dict())
    files["depth"] = {"state_dict": ResNetDepth().state_dict()}
    for name, state in files.items():
        torch.save(state, folder / face_alignment.api.models_urls[name].rpartition("/")[2])
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    monkeypatch.setattr(FAN, "forward", heatmaps)
    monkeypatch.setattr(ResNetDepth, "forward", depths)
    yield
    shutil.rmtree(folder)


@pytest.mark.parametrize("finder", ["mtcnn", "fan"])
def test_own_photos_are_labelled_and_trained_on(train_command, request, tmp_path, finder):
    if finder == "fan":
        request.getfixturevalue("stand_in")
    photos, data = tmp_path / "photos", tmp_path / "data"
    photos.mkdir()
    for path in bundled.EXAMPLES[:2]:
        shutil.copy(path, photos)
    Image.new("RGB", (64, 64)).save(photos / "blank.png")
    folders = "--photos", photos, "--caricatures", photos, "--out", data, "--finder", finder
    printed = train_command("prepare", "--preset", "studio", *folders)
    assert "2 photos and 2 drawings" in printed and "blank.png: No face" in printed
    assert json.loads((data / "studio.json").read_text())["names"] == [
        "astronaut.jpg",
        "hopper.jpg",
    ]
    points = torch.from_numpy(np.load(data / "shapes.npz")["points"])
    # dlib, given only the stored crop, finds its points where the stored ones lie.
    expected_five = (np.array(FRAME.five) / VIEW + 1) * LARGE / 2
    for face, pixels in zip(points.numpy(), np.load(data / "large.npy"), strict=True):
        seen = DlibFace(Image.fromarray(pixels), expected_five)
        errors = np.linalg.norm((2 * seen.points / LARGE - 1) * VIEW - face[:, :2], axis=1)
        assert seen.detected and errors.mean() < {"mtcnn": 0.04, "fan": 0.025}[finder]
        aligned = head_alignment(torch.from_numpy(face))
        assert (aligned.centre, aligned.axis) == pytest.approx((0, 1), abs=1e-4)
    assert (points[..., 2].argmin(1) == 30).all()

    train_command("targets", data, "--count", 1)
    run = "--data", data, "--out", tmp_path / "run", "--init", bundled.WEIGHTS, "--cpu"
    words = "--steps", 1, "--batch-size", 2, "--set", "stage=paint"
    assert "1 of 1" in train_command("fit", "--preset", "studio", *run, *words)
