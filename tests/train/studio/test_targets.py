import numpy as np
import pytest
import torch
from matplotlib.path import Path
from scipy import ndimage
from scipy.spatial.transform import Rotation

from ipgan import bundled
from ipgan.geometry.rigid import frontal
from ipgan.images import to_tensor
from ipgan.nets.studio.controller import NOISE
from train.studio.store import Sampler
from train.studio.targets import landmarks as L
from train.studio.targets.colour import to_lab, to_rgb
from train.studio.targets.filters import along, bilateral, blur, tangents
from train.studio.targets.maps import face_maps
from train.studio.targets.shape import TRAITS, Exaggerator, measure


@pytest.fixture(scope="module")
def average(artist):
    """The shipped average face, bent round a cylinder to give it depth."""
    flat = artist.model.controller.average
    return torch.cat([flat, 2.5 * flat[:, :1] ** 2 - 0.08], 1)


@pytest.fixture(scope="module")
def exaggerate(average):
    rng = Sampler(torch.Generator().manual_seed(0))
    turns = torch.tensor(Rotation.from_rotvec(0.2 * rng.normal(300, 3)).as_matrix()).float()
    faces = (average + 0.006 * rng.normal(300, 68, 3)) @ turns
    return Exaggerator(
        faces, rng.chance(0.1, 300, 1), average, average + 0.003 * rng.normal(40, 2, 68, 3)
    )


def landed(exaggerate, face, child=0.0, nose=0.0):
    features = torch.tensor([[0, nose, 0, 0, 0, 0.0]])
    points, moves = exaggerate(
        face[None],
        torch.full((1, 9), 0.55),
        torch.tensor([[child]]),
        torch.zeros(1, NOISE),
        features,
    )
    return points[0], (points + moves)[0]


def test_lab_matches_published_values_and_returns():
    rgb = torch.tensor([[1.0, 0, 0], [0, 0, 1], [1, 1, 1], [0.02, 0.02, 0.02]])[..., None, None]
    expected = [[53.24, 80.09, 67.20], [32.30, 79.19, -107.86], [100, 0, 0], [1.40, 0, 0]]
    np.testing.assert_allclose(to_lab(rgb)[..., 0, 0], expected, atol=0.03)
    torch.testing.assert_close(to_rgb(to_lab(rgb)), rgb, atol=1e-4, rtol=0)


@pytest.mark.parametrize("sigma", [1.5, 8])
def test_blur_matches_scipy(sigma):
    image = torch.zeros(1, 1, 96, 96)
    image[..., 30:60, 40:70] = 1
    expected = ndimage.gaussian_filter(image[0, 0], sigma)
    np.testing.assert_allclose(blur(image, sigma)[0, 0], expected, atol=0.02)


def test_smoothing_removes_noise_and_keeps_an_edge():
    edge = (torch.arange(64) >= 32).float().expand(1, 1, 64, 64)
    noisy = edge + 0.03 * torch.randn(edge.shape, generator=torch.Generator().manual_seed(0))
    for smoothed in (bilateral(noisy, 1.5, 0.15), along(noisy, tangents(noisy, 2.5)[0], 3)):
        assert (smoothed - edge)[..., 28:36].std() < 0.018


def test_region_maps_are_positive_inside_their_landmarks(average):
    maps = face_maps(average, average, 256, 1.0)
    for channel, outline in ((1, L.EYES[0]), (3, L.LIPS)):
        places = (np.argwhere(maps[channel].numpy() > 0.1)[:, ::-1] + 0.5) / 128 - 1
        places = places[places[:, 0] < 0]
        assert len(places) > 20
        assert Path(average[outline, :2]).contains_points(places).mean() > 0.9


def test_pose_does_not_change_the_traits(average):
    turn = torch.tensor(Rotation.from_euler("yx", [35, -15], True).as_matrix()).float()
    turned = frontal((1.3 * average @ turn + 0.2)[None], average)
    torch.testing.assert_close(measure(turned), measure(average[None]), atol=1e-3, rtol=0)


def test_a_wide_mouth_gets_wider_still(exaggerate, average):
    wide = average.clone()
    wide[48:, 0] *= 1.08
    usual, wider = (landed(exaggerate, face)[1] for face in (average, wide))
    assert (wider[29] - wider[27]).norm() / (usual[29] - usual[27]).norm() > 1.15


def test_a_child_is_exaggerated_less_than_an_adult(exaggerate, average):
    long = average.clone()
    long[5:12, 1] += 0.03

    def added(child):
        usual, longer = (landed(exaggerate, face, child)[1] for face in (average, long))
        return (longer[4] - longer[30]).norm() - (usual[4] - usual[30]).norm()

    assert 0 < added(1.0) < 0.75 * added(0.0)


def test_the_nose_slider_widens_the_nose_as_well(exaggerate, average):
    usual, bigger = (landed(exaggerate, average, nose=nose)[1] for nose in (0.0, 1.0))
    assert (bigger[25] - bigger[23]).norm() > 1.15 * (usual[25] - usual[23]).norm()


def test_lips_and_nostrils_only_grow_with_the_head_and_eyes_never_narrow(exaggerate, average):
    face = average.clone()
    face[31:36, 0] *= 1.3
    face[[57, 56, 58], 1] += 0.03
    face[[37, 38, 43, 44], 1] += 0.015
    before, after = landed(exaggerate, face)

    def growth(a, b):
        return (after[a] - after[b]).norm() / (before[a] - before[b]).norm()

    assert max(growth(23, 25), growth(28, 30)) <= growth(15, 21) < growth(16, 18)
    assert not {"lips", "nostrils"} & set(TRAITS)


def test_the_reader_ignores_a_neighbour_that_does_not_touch(artist):
    portrait = artist.prepare(bundled.EXAMPLES[0])
    crop = portrait.alignment.widened(artist.model.view).crop(portrait.photo.scaled(1), 512)
    crop.paste(artist.prepare(bundled.EXAMPLES[1]).thumbnail(96), (0, 0))
    with torch.no_grad():
        matte = artist.model.read(to_tensor(crop))["maps"][0, 0]
    assert matte[:20, :20].max() < 0 < matte[45:65, 45:65].min()
