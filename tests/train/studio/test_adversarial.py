"""The adversarial stage, on one photo and on drawings of hatched skin."""

import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from ipgan import bundled
from ipgan.faces.mesh import mesh_net
from ipgan.faces.topology import LANDMARKS
from ipgan.geometry.alignment import five_of
from ipgan.images import to_image
from ipgan.nets.checkpoints import load_model
from train.cli import main
from train.studio.objective import StudioObjective
from train.studio.options import StudioOptions
from train.studio.store import Sampler


@pytest.fixture(scope="module")
def data(artist, tmp_path_factory):
    root = tmp_path_factory.mktemp("labelled")
    for folder in ("photos/set", "labels/mattes/set", "paintings"):
        (root / folder).mkdir(parents=True)
    portrait = artist.prepare(bundled.EXAMPLES[0])
    portrait.thumbnail(512).save(root / "photos/set/0.webp")
    to_image(torch.ones(3, 64, 64)).save(root / "labels/mattes/set/0.png")
    mesh = np.zeros((1, 468, 3))
    mesh[0, LANDMARKS] = (portrait.content["landmarks"][0].numpy() + np.array([1, 1, 0])) * 256
    line = torch.arange(512)
    to_image((0.3 + 0.2 * (0.6 * (line + line[:, None])).sin()).expand(3, -1, -1).clone()).save(
        root / "paintings/0.webp"
    )
    five = five_of(torch.from_numpy(mesh[0, LANDMARKS, :2])).numpy()
    np.savez(root / "labels/set.npz", names=["set/0"], mesh=mesh)
    np.savez(root / "labels/paintings.npz", names=["0"], five=[five])
    np.savez(root / "labels/artist-warps.npz", mesh=mesh, warped_mesh=mesh)
    out = root / "data"
    assert main(["prepare", "--preset", "studio", "--labelled", str(root), "--out", str(out)]) == 0
    assert main(["targets", str(out), "--count", "1"]) == 0
    return out


@pytest.fixture
def fit(data, train_command, tmp_path):
    def run(steps, *words):
        where = "--data", data, "--out", tmp_path / "run"
        sizes = "--steps", steps, "--batch-size", 4, "--log-every", 5
        train_command("fit", "--cpu", "--preset", "studio", *where, *sizes, *words)
        return tmp_path / "run"

    return run


def test_the_heads_learn_to_tell_drawings_apart_while_the_features_hold_still(fit):
    run = fit(30, "--set", "stage=adversarial", "adv=0")
    log = [json.loads(line) for line in (run / "log.jsonl").read_text().splitlines()]
    assert log[-1]["discriminator/accuracy"] > 0.9
    saved = load_file(run / "checkpoint.safetensors")
    name = "modules/objective.critics.discriminator.levels.0.0.weight"
    assert saved[name].equal(mesh_net().early[0].weight)


def test_only_the_taught_styles_patches_are_judged_and_not_their_skin_tone(data):
    stage = StudioObjective(StudioOptions(stage="adversarial"), data).eval().stage
    with torch.no_grad():
        batch = stage.batch(Sampler(torch.Generator().manual_seed(0)), 4)
    stage.losses("discriminator", batch, 0)
    (slope,) = torch.autograd.grad(stage.losses("painter", batch, 0)["adv"], batch["made"])
    assert slope[:2, :3].any() and not slope[2:].any()

    pale = batch["drawings"]
    dark = (pale + 1.12) * 0.4 - 1.12
    torch.testing.assert_close(stage._judge(dark), stage._judge(pale), atol=1e-3, rtol=0)


def test_a_run_from_before_the_projected_discriminator_resumes_with_the_plain_one(fit):
    run = fit(2, "--minutes", 0, "--set", "stage=adversarial", "projected=false")
    settings = json.loads((run / "run.json").read_text())
    del settings["options"]["projected"]
    (run / "run.json").write_text(json.dumps(settings))
    saved = load_file(fit(2, "--set", "stage=adversarial") / "checkpoint.safetensors")
    assert saved["step"] == 2
    assert saved["modules/objective.critics.discriminator.0.weight"].shape == (24, 3, 4, 4)
    trained = load_model(run / "weights.safetensors")
    assert not trained.painter.out.weight.equal(load_model().painter.out.weight)
