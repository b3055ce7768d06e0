"""The measures' arithmetic, against independent computations."""

import os
import warnings

import lpips
import numpy as np
import pytest
import torch
import torchvision
from huggingface_hub import hf_hub_download
from PIL import Image
from pytest import approx
from safetensors.torch import load_file
from scipy import linalg, stats

from ipgan.bundled import EXAMPLES
from ipgan.geometry.lattice import lattice
from ipgan.geometry.spline import pixel_grid
from ipgan.images import load_image, to_tensor
from train.evidence import HeldOut
from train.metrics import protocols
from train.metrics.fairness import mean_lab
from train.metrics.geometry import gains
from train.metrics.perceptual import Lpips, Sifid, frechet
from train.metrics.protocols import Faces
from train.metrics.subject import locate

big = pytest.mark.skipif(
    not os.environ.get("IPGAN_BIG_DOWNLOADS"), reason="set IPGAN_BIG_DOWNLOADS=1 to fetch 650 MB"
)
weights = pytest.mark.parametrize("pretrained", [False, pytest.param(True, marks=big)])


@pytest.fixture
def pair():
    torch.manual_seed(0)
    a, b = (to_tensor(load_image(path).resize((80, 64))) for path in EXAMPLES[:2])
    return torch.cat([a, a, b]), torch.cat([b, a.flip(3), b + 0.1 * torch.randn_like(b)])


@weights
@torch.no_grad()
def test_lpips_matches_its_authors_package(pair, pretrained):
    with warnings.catch_warnings(action="ignore"):
        reference = lpips.LPIPS(net="vgg", pnet_rand=True, verbose=False)
    ours = Lpips.pretrained() if pretrained else Lpips()
    if pretrained:
        state = load_file(hf_hub_download(Lpips.repo, "model.safetensors"))
        for name, tensor in reference.net.state_dict().items():
            tensor.copy_(state["features." + name.partition(".")[2]])
    else:
        for mine, theirs in zip(
            ours.backbone.parameters(), reference.net.parameters(), strict=True
        ):
            mine.copy_(theirs)
    assert ours(*pair).tolist() == approx(reference(*pair).flatten().tolist(), rel=1e-4)


@weights
@torch.no_grad()
def test_sifid_matches_torchvisions_inception_with_scipys_root(pair, pretrained):
    network = torchvision.models.Inception3(init_weights=False, aux_logits=False).eval()
    if pretrained:
        ours = Sifid.pretrained()
        state = load_file(hf_hub_download(Sifid.repo, "model.safetensors"))
        network.load_state_dict({name: state[name] for name in network.state_dict()})
    else:
        ours = Sifid().eval()
        ours.backbone.load_state_dict(network.state_dict(), strict=False)
    expected = []
    for images in zip(*pair, strict=True):
        maps = network.Conv2d_2b_3x3(
            network.Conv2d_2a_3x3(network.Conv2d_1a_3x3(torch.stack(images)))
        )
        a, b = maps.flatten(2).double().numpy()
        first, second = (np.cov(x) + 1e-12 * np.eye(64) for x in (a, b))
        spread = np.trace(first + second - 2 * linalg.sqrtm(first @ second).real)
        expected.append(np.square(a.mean(1) - b.mean(1)).sum() + spread)
    assert ours(*pair).tolist() == approx(expected, rel=1e-3)


def test_frechet_has_its_closed_form_even_when_singular():
    a = torch.tensor([[-1.0, 0, 1], [0, 0, 0]]).double()
    assert frechet(a, a) == approx(0, abs=1e-9)
    assert frechet(a, 3 * a + 1) == approx(2 + (3 - 1) ** 2)
    assert frechet(a, a.flip(0)) == approx(2)


def test_verification_of_two_normals_is_their_bayes_rate():
    rng = np.random.default_rng(0)
    folds = protocols.verification(rng.normal(0, 1, 3000), rng.normal(2, 1, 3000))
    assert len(folds) == 10 and folds.mean() == approx(stats.norm.cdf(1), abs=0.012)


def test_a_fold_does_not_choose_its_own_threshold():
    matching, differing = np.full(10, 1.0), np.full(10, 3.0)
    matching[4] = 2.5
    assert protocols.verification(matching, differing).tolist() == [1] * 4 + [0.5] + [1] * 5


def crowd(features, people):
    return Faces(np.array(features, float)[:, None], np.array(people), np.arange(len(people)))


def test_pairs_are_balanced_distinct_and_never_of_one_file():
    faces = crowd(range(12), np.arange(12) // 3)
    matching, differing = protocols.pairs(faces, faces, np.random.default_rng(0))
    assert len(np.unique(matching, axis=0)) == len(np.unique(differing, axis=0)) == 24
    assert all(a // 3 == b // 3 and a != b for a, b in matching)
    assert all(a // 3 != b // 3 for a, b in differing)


def test_identification_never_probes_with_a_gallery_photo():
    photos, rng = crowd([0, 1, 10, 11, 20, 21], list("aabbcc")), np.random.default_rng(0)
    probes = crowd([0, 1, 10, 11, 0, 0], list("aabbcc"))
    assert protocols.identification(probes, photos, rng) == approx([2 / 3] * 10)
    apart = crowd([0, 100, 40, 60], list("aabb"))
    assert protocols.identification(apart, apart, rng).max() <= 0.5


def test_gains_are_least_squares_slopes():
    rng = np.random.default_rng(0)
    before = rng.normal(size=(30, 2))
    after = before * [1.7, -0.5] + rng.normal(size=(30, 2)) + 3
    fits = [stats.linregress(x, y) for x, y in zip(before.T, after.T, strict=True)]
    assert np.transpose(gains(before, after)) == approx(
        np.array([(f.slope, f.rvalue) for f in fits])
    )


@pytest.mark.parametrize(
    ("colour", "expected"), [("#777777", 50.03), ("red", 53.24), ("white", 100)]
)
def test_lightness_has_the_published_values(colour, expected):
    image = Image.new("RGB", (4, 2))
    image.putpixel((3, 1), Image.new("RGB", (1, 1), colour).getpixel((0, 0)))
    assert mean_lab(image, np.array([[3.5, 1.5]]))[0] == approx(expected, abs=0.02)


def test_locate_inverts_a_warp():
    def shown(at):
        return 0.8 * at + 0.15 * np.sin(3 * at[..., ::-1]) + [0.1, 0]

    places = np.random.default_rng(0).uniform(-0.9, 0.9, (50, 2))
    assert locate(shown(lattice().numpy()), shown(places)) == approx(places, abs=1e-3)


def test_the_exam_tells_the_truth_from_a_copy():
    held_out = HeldOut(size=32, count=4)
    truth, copy = (
        held_out.recovery(held_out.truth, held_out.warp),
        held_out.recovery(held_out.photos, pixel_grid(32, 32)),
    )
    assert copy["warp_error"] == approx(copy["controller_error"], rel=0.01)
    assert all(truth[name] < copy[name] / 5 for name in truth)
