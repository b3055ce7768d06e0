"""Each stage, run through the commands on a tiny labelled folder that the shipped reader labels."""

import json
from functools import partial

import numpy as np
import pytest
import torch

from ipgan import Caricaturist, bundled
from ipgan.faces.topology import LANDMARKS
from ipgan.geometry.alignment import five_of
from ipgan.images import to_image, to_tensor
from ipgan.nets.checkpoints import load_model, save_model
from train.cli import main
from train.studio import labelling
from train.studio.objective import STAGES


@torch.no_grad()
def read_labels(model, view, _face, _known):
    """The shipped reader stands in for the two large models that label the real data."""
    found = model.read(view * 2 - 1)
    return labelling.Labels(
        found["maps"][0, 0].sigmoid(),
        found["parts"][0].softmax(0),
        found["attributes"][0].sigmoid(),
    )


@pytest.fixture(scope="module")
def data(artist, tmp_path_factory):
    root = tmp_path_factory.mktemp("labelled")
    for folder in ("photos/set", "labels/mattes/set", "paintings"):
        (root / folder).mkdir(parents=True)
    rng, names, meshes, fives = np.random.default_rng(0), [], [], []
    for index in range(12):
        portrait = artist.prepare(bundled.EXAMPLES[index % 2])
        view = portrait.alignment.widened(artist.model.view)
        photo, name = view.crop(portrait.photo.scaled(1), 512), f"set/{index}"
        with torch.no_grad():
            found = artist.model.read(to_tensor(photo))
        flat = (found["landmarks"][0].numpy() / artist.model.view + 1) * 256 + rng.normal(
            0, 1, (68, 2)
        )
        mesh = np.zeros((468, 3))
        mesh[LANDMARKS] = np.column_stack([flat, (flat[:, 0] - 256) ** 2 / 100])
        matte = found["maps"][0, :1].tanh().expand(3, -1, -1).clone()
        matte[:, :30, :30] = -1
        photo.save(root / "photos" / f"{name}.webp")
        to_image(matte).save(root / "labels" / "mattes" / f"{name}.png")
        names.append(name)
        meshes.append(mesh)
        if index < 2:
            drawing = artist.draw(portrait, style="pencil", alpha=0)
            drawing.image.save(root / "paintings" / f"{index}.webp")
            fives.append(five_of(torch.from_numpy(flat)).numpy())
    np.savez(root / "labels" / "set.npz", names=names, mesh=meshes)
    np.savez(root / "labels" / "paintings.npz", names=["0", "1"], five=fives)
    before = np.concatenate([meshes] * 3)
    after = before + rng.normal(0, 2, before.shape)
    np.savez(root / "labels" / "artist-warps.npz", mesh=before, warped_mesh=after)
    out = str(root / "data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(labelling, "Labeller", lambda: partial(read_labels, artist.model))
        words = "--labelled", str(root), "--trace", "--out", out
        assert main(["prepare", "--preset", "studio", *words]) == 0
    assert main(["targets", out, "--count", "2"]) == 0
    return out


@pytest.fixture
def fit(data, train_command, tmp_path):
    def run(*options, steps=2, batch=8, code=0):
        words = "--data", data, "--out", tmp_path / "run", "--steps", steps, "--batch-size", batch
        printed = train_command(
            "fit",
            "--cpu",
            "--preset",
            "studio",
            *words,
            "--log-every",
            10,
            "--set",
            *options,
            code=code,
        )
        return printed if code else tmp_path / "run"

    return run


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_trains_its_own_networks_and_no_others(fit, stage):
    trained, shipped = load_model(fit(f"stage={stage}") / "weights.safetensors"), load_model()
    changed = {
        name.partition(".")[0]
        for name, tensor in trained.state_dict().items()
        if not torch.allclose(tensor, shipped.state_dict()[name], atol=1e-6, rtol=1e-3)
    }
    assert changed == set(STAGES[stage].parts)


@pytest.mark.parametrize(
    ("stage", "total"), [("shape", "controller/total"), ("paint", "painter/total")]
)
def test_a_fresh_stage_learns(fit, stage, total):
    run = fit(f"stage={stage}", "fresh=true", steps=40, batch=4)
    log = [json.loads(line)[total] for line in (run / "log.jsonl").read_text().splitlines()]
    assert log[-1] < 0.7 * log[0]


def test_a_folder_of_drawings_becomes_a_named_style(fit):
    artist = Caricaturist.load(
        fit("stage=adversarial", "style=mine") / "weights.safetensors", "cpu"
    )
    assert artist.styles[-1] == "mine"
    pixels = np.asarray(artist.draw(bundled.EXAMPLES[0], style="mine").image, float)
    assert np.ptp(pixels[200:350, 200:300], axis=2).mean() < 25  # grey, like the pencil drawings


def test_an_unknown_stage_is_refused(fit):
    assert "stage must be one of read, shape" in fit("stage=polish", code=1)


def test_a_network_is_resized_and_later_stages_inherit_its_size(fit, tmp_path):
    narrow = fit("stage=shape", "fresh=true", "model.control_width=12").rename(tmp_path / "narrow")
    later = load_model(
        fit("stage=paint", "--init", narrow / "weights.safetensors") / "weights.safetensors"
    )
    assert later.controller.stem.out_features == 12
    assert later.controller.stem.weight.equal(
        load_model(narrow / "weights.safetensors").controller.stem.weight
    )


def test_only_a_network_that_is_trained_afresh_can_be_resized(fit):
    printed = fit("stage=shape", "fresh=true", "model.paint_width=12", code=1)
    assert "sketcher of another size" in printed and "stage=paint fresh=true" in printed


def test_a_blend_mixes_the_weights_and_measures_the_statistics(data, train_command, tmp_path):
    shipped, other, out = load_model(), load_model(), tmp_path / "blend.safetensors"
    other.reader.heat.bias.data += 4
    other.reader.narrow[1].running_mean += 1000
    save_model(other, tmp_path / "other.safetensors")
    words = bundled.WEIGHTS, tmp_path / "other.safetensors", "--data", data, "--batches", 1
    train_command("blend", *words, "--share", 0.75, "-o", out)
    reader = load_model(out).reader
    torch.testing.assert_close(reader.heat.bias, shipped.reader.heat.bias + 1)
    measured, usual = (r.narrow[1].running_mean for r in (reader, shipped.reader))
    assert not measured.equal(usual) and torch.stack([measured, usual]).corrcoef()[0, 1] > 0.8
    assert measured.abs().max() < 100
    assert reader.trunk.bn1.running_mean.equal(shipped.reader.trunk.bn1.running_mean)
    assert "exists" in train_command("blend", *words, "-o", out, code=1)
    assert "from 0 to 1" in train_command(
        "blend", *words, "--share", 2, "-o", out, "--overwrite", code=1
    )
