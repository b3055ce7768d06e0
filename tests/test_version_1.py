"""Files that release 0.1.0 wrote open whole, resume, and give what they gave then.

`fixtures/write_v1.py` says how they were made.
"""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from ipgan import Caricaturist, Settings, bundled, export
from ipgan.geometry.alignment import Alignment
from ipgan.images import load_image, open_photo
from ipgan.nets.checkpoints import load_model
from ipgan.nets.studio.controller import outline
from ipgan.portrait import cut
from train.cli import main
from train.data.dataset import Dataset
from train.studio.store import Store

COMMANDS = {
    "ipgan": "--steps 4 --batch-size 2 --set model.size=16 model.width=2 model.max_width=2 "
    "model.depth=2 model.style_dim=4 model.hidden=4",
    "warpgan": "--steps 4 --batch-size 2 --set model.size=16 model.width=1 model.blocks=1 "
    "model.hidden=4 critic_width=1 critic_depth=4 learning_rate=0.01",
    "studio": "--steps 2 --batch-size 2 --init start.safetensors --set stage=match",
}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("v1")
    with tarfile.open(Path(__file__).parent / "fixtures" / "v1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def resume(released, tmp_path):
    """Give a copy of a stopped run the command that began it, and return its folder."""

    def run(preset):
        folder = shutil.copytree(released / f"{preset}-run", tmp_path / "run")
        settings = json.loads((folder / "run.json").read_text())
        data = str((released / settings["data"]).resolve())
        (folder / "run.json").write_text(json.dumps({**settings, "data": data}))
        words = ["fit", "--cpu", "--preset", preset, "--data", data, "--out", str(folder)]
        assert main([*words, *COMMANDS[preset].split()]) == 0
        return folder

    return run


def test_saved_settings_load(released):
    assert export.load_settings(released / "settings.json") == (
        Settings(
            alpha=1.25,
            noise=0.5,
            noise_seed=2**70,
            style="comic",
            strength=0.75,
            size=96,
            eyes=0.1,
            nose=-0.2,
            mouth=0.3,
            jaw=-0.4,
            forehead=0.5,
            backdrop="#008080",
            edits=((4, 0.05, -0.125),),
        ),
        1,
    )
    settings, face = export.load_settings(released / "settings-reference.json")
    assert face == "all"
    assert (np.asarray(load_image(settings.style)) == (200, 100, 50)).all()


def test_prepared_data_opens(released):
    papers = Dataset.open(released / "papers-data")
    assert [len(papers.select("photos", split)) for split in ("train", "test")] == [4, 2]
    assert papers.read(papers.items, 16).shape == (12, 3, 16, 16)
    studio = Store(released / "studio-data")
    assert studio.names == ["set/0"] and studio.points.shape == (1, 68, 3)
    tan = studio.read("large", studio.training).mean((0, 2, 3)) * 255
    assert tan.tolist() == pytest.approx([210, 180, 140], abs=3)


@pytest.mark.parametrize(
    ("preset", "weights", "style"),
    [
        ("ipgan", "expected/ipgan.safetensors", 3),
        ("warpgan", "expected/warpgan.safetensors", 3),
    ],
)
def test_a_papers_weights_draw_as_they_did(
    released, monkeypatch, difference, preset, weights, style
):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)  # In 32 bits, on any CPU.
    artist = Caricaturist.load(released / weights, "cpu")
    result = artist.draw(bundled.EXAMPLES[0], size=64, style=style)
    for name, expected in np.load(released / f"expected/{preset}.npz").items():
        np.testing.assert_allclose(getattr(result, name), expected, atol=2e-4)
    assert difference(result.image, Image.open(released / f"expected/{preset}.png")) < 1


def test_studio_weights_load_whole_answer_as_they_did_and_draw(released, monkeypatch, difference):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    artist = Caricaturist.load(released / "studio.safetensors", "cpu")
    model, stored = artist.model, load_file(released / "studio.safetensors")
    assert model.state_dict().keys() == stored.keys()
    assert all(tensor.equal(stored[name].to(tensor)) for name, tensor in model.state_dict().items())

    # Given the crop that they were given then, its networks place the same points.
    photo = open_photo(bundled.EXAMPLES[0])
    crop = cut(photo, Alignment.fit(artist.finder.largest(photo)[0].five, model.frame), 512)
    with torch.no_grad():
        found = model.read(crop)
        reach = outline(found["landmarks"], found["maps"][:, :1].mul(2).sigmoid(), model.view)
        warp = model.control(
            {**found, "believed": found["landmarks"], "reach": reach, "child": torch.zeros(1, 1)}
        )
    expected = np.load(released / "expected/studio.npz")
    for (values,), name in zip(warp, ("points", "displacements"), strict=True):
        np.testing.assert_allclose(values, expected[name], atol=2e-4)

    pictures = [artist.draw(photo, size=64, style=style).image for style in ("comic", "pencil")]
    assert difference(*pictures) > 6


@pytest.mark.parametrize("preset", ["ipgan", "warpgan"])
def test_a_papers_run_resumes_to_the_same_weights(released, resume, preset):
    begun, ended, expected = (
        torch.nn.utils.parameters_to_vector(load_model(path).parameters())
        for path in (
            released / f"{preset}-run/weights.safetensors",
            resume(preset) / "weights.safetensors",
            released / f"expected/{preset}.safetensors",
        )
    )
    # Adam turns the rounding noise of a gradient that should be zero into a whole step.
    error, travelled = ((a - expected).abs().median() for a in (ended, begun))
    assert error < 0.005 * travelled


def test_a_studio_run_resumes_without_its_initial_weights(released, resume):
    begun = load_file(released / "studio-run/checkpoint.safetensors")
    ended = load_file(resume("studio") / "checkpoint.safetensors")
    assert (begun["step"], ended["step"], ended["optimizers/matcher/0/step"]) == (1, 2, 2)
    trained = [name for name in begun if name.startswith("modules/objective.model.")]
    changed = {name.split(".")[2] for name in trained if not begun[name].equal(ended[name])}
    assert changed == {"matcher"}
