"""That the objectives wire the losses as the papers' equations do."""

import pickle
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from accelerate import Accelerator
from pytest import approx
from torch.nn import functional as F

from ipgan import IpganError
from ipgan.geometry.spline import warp
from ipgan.nets.blocks import AdaLIN
from train.data.dataset import Dataset
from train.objectives.batches import Crops
from train.options import with_changes
from train.presets import OBJECTIVES
from train.trainer import Trainer


@pytest.fixture
def build(toy_data, tiny):
    def build(preset, *changes, data=toy_data):
        torch.manual_seed(0)
        kind = OBJECTIVES[preset]
        options = with_changes(kind.options_type(), [*tiny[preset], "steps=100", *changes])
        objective = kind(options, data)
        with torch.no_grad():  # Away from the start, where some layers are zero.
            for parameter in objective.model.parameters():
                parameter += 0.05 * torch.randn_like(parameter)
        return objective, objective.batch(0, np.random.default_rng(0))

    return build


def weighted(objective, phase, batch, step=0):
    terms = objective.losses(phase, dict(batch), step)
    return {name: value.item() for name, value in terms.items() if name[0] != "_"}


def l1(a, b):
    return (a - b).abs().mean().item()


def test_the_defaults_are_the_papers():
    ipgan, warpgan = (OBJECTIVES[name].options_type() for name in ("ipgan", "warpgan"))
    assert (ipgan.steps, ipgan.batch_size, ipgan.betas) == (100_000, 8, (0, 0.99))
    assert (warpgan.steps, warpgan.batch_size, warpgan.betas) == (100_000, 1, (0.5, 0.9))
    assert ipgan.learning_rate == warpgan.learning_rate == 1e-4


def test_ipgan_equation_8(build):
    objective, batch = build("ipgan")
    model, p, c = objective.model, batch["source"], batch["target"]
    Es, D = model.encode_style, lambda x: objective.discriminator(x).sigmoid()
    painted, before = model.render(model.encode(p), Es(c))
    restored, after = model.render(model.encode(painted), Es(p))
    fake = warp(painted, *model.control(model.encode(p)))
    cosine = F.cosine_similarity(objective.identity(before), objective.identity(after))
    expected = {
        "adv": -D(fake).log().mean().item(),
        "rec": 10 * l1(restored, p),
        "sr": 100 * l1(Es(fake), Es(c)),
        "sd": -0.01 * 0.75 * l1(Es(fake), Es(p)),
        "ip": 0.01 * 30 * (1 - cosine).mean().item(),
    }
    assert weighted(objective, "generator", batch, step=25) == approx(expected, rel=1e-3)
    value = (D(c).log() + (1 - D(fake)).log()).mean().item()
    assert weighted(objective, "discriminator", batch)["adv"] == approx(-value, rel=1e-4)


def test_warpgan_equations_9_and_10(build):
    objective, batch = build("warpgan")
    model, p, c, y = objective.model, batch["photos"], batch["caricatures"], batch["people"]
    people = 6
    fake = warp(model.decode(model.encode(p), batch["codes"]), *model.control(model.encode(p)))

    def patch(x, kind):
        return -objective.discriminator(x)[0].softmax(1)[:, kind].log().mean().item()

    def person(x, classes):
        return -objective.discriminator(x)[1].softmax(1)[range(2), classes].log().mean().item()

    def own(x):
        return l1(model.decode(model.encode(x), model.encode_style(x)), x)

    generator = {"patch": 2 * patch(fake, 0), "identity": person(fake, y)}
    generator |= {"idt_photos": 10 * own(p), "idt_caricatures": 10 * own(c)}
    critic = {
        "patch": 2 * (patch(c, 0) + patch(p, 1) + patch(fake, 2)),
        "identity": person(c, y) + person(p, y + people) + person(fake, y + 2 * people),
    }
    assert weighted(objective, "generator", batch) == approx(generator, rel=1e-4)
    assert weighted(objective, "discriminator", batch) == approx(critic, rel=1e-4)


@pytest.mark.parametrize(
    ("preset", "name"),
    [("ipgan", name) for name in ("adv", "rec", "sr", "sd", "ip")]
    + [("warpgan", name) for name in ("patch", "identity", "idt")],
)
def test_switching_a_loss_off_leaves_the_others_alone(build, preset, name):
    (whole, batch), (ablated, _) = build(preset), build(preset, f"{name}=0")
    terms = weighted(whole, "generator", batch)
    kept = {key: value for key, value in terms.items() if key.split("_")[0] != name}
    assert len(kept) < len(terms) and weighted(ablated, "generator", batch) == approx(kept)


@pytest.mark.parametrize(
    ("preset", "term"), [("ipgan", "adv"), ("warpgan", "patch"), ("warpgan", "identity")]
)
def test_each_adversarial_loss_reaches_every_control_point(build, preset, term):
    objective, batch = build(preset)
    objective.losses("generator", batch, 0)[term].backward()
    controller = objective.model.controller
    assert controller.places.bias.grad.all() and controller.moves.bias.grad.all()


def test_a_warpgan_pair_is_of_one_person(build, monkeypatch):
    objective, _ = build("warpgan", "batch_size=12")
    asked = []
    monkeypatch.setattr(Crops, "read", lambda _crops, items, _rng: asked.append(items))
    people = objective.batch(0, np.random.default_rng(1))["people"].tolist()
    photos, drawings = ([item.person for item in items] for items in asked)
    assert photos == drawings and {item.split for item in asked[0] + asked[1]} == {"train"}
    assert len(set(zip(photos, people, strict=True))) == len(set(people)) == len(set(photos)) > 1


@pytest.mark.parametrize(("people", "share"), [("true", 1 / 2), ("false", 1 / 5)])
def test_warpgan_samples_people_evenly(build, toy_data, tmp_path, people, share):
    """One person has one photo, and the other has four."""
    dataset = Dataset.open(shutil.copytree(toy_data, tmp_path / "data"))
    spare = dataset.select("photos", "train")[1:4]
    items = [i for i in dataset.items if i.person in ("001", "002") and i not in spare]
    replace(dataset, items=tuple(items)).save()
    objective, _ = build(
        "warpgan", f"sample_people={people}", "batch_size=500", data=dataset.folder
    )
    counts = Counter(objective.batch(0, np.random.default_rng(0))["people"].tolist())
    assert counts[0] / 500 == approx(share, abs=0.06)


@pytest.mark.parametrize("together", [True, False])
def test_warpgans_generator_faces_the_discriminator_as_it_was(build, together):
    objective, batch = build("warpgan", f"simultaneous={together}", "learning_rate=0.01")
    before = weighted(objective, "generator", batch)["patch"]
    weights = [next(net.parameters()) for net in (objective.model, objective.discriminator)]
    copies = [weight.clone() for weight in weights]
    logged = Trainer(objective, Accelerator(cpu=True), 0, False).step(batch, 0)["generator/patch"]
    assert (logged == approx(before, rel=1e-5)) == together
    assert not any(map(torch.equal, weights, copies))


def test_warpgans_discriminator_cannot_tell_where_the_border_is(build):
    for reflect in (True, False):
        objective, _ = build("warpgan", f"critic_reflect={reflect}")
        patches, _ = objective.discriminator(torch.ones(1, 3, 16, 16))
        assert (patches.std((2, 3)).max() < 1e-6) == reflect


def test_warpgan_starts_as_its_source_does(toy_data, tiny):
    torch.manual_seed(0)
    kind = OBJECTIVES["warpgan"]
    objective = kind(with_changes(kind.options_type(), tiny["warpgan"]), toy_data)
    hidden, features = objective.model.controller.hidden[1], objective.discriminator.features
    assert hidden.weight.var().item() == approx(2 / hidden.in_features, rel=0.15)
    xavier = (6 / (features.in_features + features.out_features)) ** 0.5
    assert features.weight.abs().max().item() == approx(xavier, rel=0.01)
    assert not hidden.bias.any() and not features.bias.any()


@pytest.mark.parametrize(("preset", "change"), [("ipgan", "r1=1"), ("warpgan", "pretrain_steps=1")])
def test_a_spawned_worker_is_sent_no_network(build, preset, change):
    objective, _ = build(preset, change)
    sent = pickle.dumps(objective.batch_source())
    assert b"torch" not in sent
    for step in (0, 1):
        batches = []
        for source in (objective.batch, pickle.loads(sent)):
            torch.manual_seed(0)
            batches.append(source(step, np.random.default_rng(0)))
        torch.testing.assert_close(*batches)


def test_reverse_swaps_the_domains(build):
    (_, forward), (_, backward) = build("ipgan"), build("ipgan", "model.reverse=true")
    for photos, drawings in (
        (forward["source"], forward["target"]),
        (backward["target"], backward["source"]),
    ):  # A toy photo's corner is blue, and a caricature's is green.
        assert (photos[:, :, 0, 0].argmax(1) == 2).all()
        assert (drawings[:, :, 0, 0].argmax(1) == 1).all()


def test_warpgans_rate_holds_for_half_the_run_then_falls_to_zero(build):
    plain, pretrained = build("warpgan")[0], build("warpgan", "pretrain_steps=20")[0]
    assert [plain.rate("generator", p) for p in (0, 0.5, 0.75, 1)] == [1, 1, 0.5, 0]
    assert [pretrained.rate("generator", p) for p in (0.2, 0.6, 0.8, 1)] == approx([1, 1, 0.5, 0])


def test_pretraining_teaches_the_discriminator_people_and_leaves_the_generator(build):
    changes = "pretrain_steps=80", "pretrain_batch_size=24", "learning_rate=0.003"
    objective, _ = build("warpgan", *changes)
    before = torch.nn.utils.parameters_to_vector(objective.model.parameters()).clone()
    trainer = Trainer(objective, Accelerator(cpu=True), 0, False)
    logs = [trainer.step(b, step) for step, b in zip(range(80), trainer.batches(0), strict=False)]
    assert logs[0]["pretrain/accuracy"] < 0.4 < 0.9 < logs[-1]["pretrain/accuracy"]
    assert torch.equal(before, torch.nn.utils.parameters_to_vector(objective.model.parameters()))
    assert objective.phases(80) == ("discriminator", "generator")


def test_rho_stays_between_0_and_1(build):
    objective, batch = build("ipgan", "learning_rate=1")
    Trainer(objective, Accelerator(cpu=True), 0, False).step(batch, 0)
    rho = torch.cat([m.rho for m in objective.modules() if isinstance(m, AdaLIN)])
    assert (rho.min(), rho.max()) == (0, 1)


@pytest.mark.parametrize(
    "change", ["nope=1", "rec", "rec=x", "rec=nan", "rec=-1", "model=1", "rec.x=1", "betas=0.5"]
)
def test_a_bad_option_is_refused(change):
    with pytest.raises(IpganError):
        with_changes(OBJECTIVES["ipgan"].options_type(), [change])
