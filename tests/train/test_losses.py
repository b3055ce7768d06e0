"""Each loss against a value worked out from its equation."""

from math import cos, exp, log, pi

import pytest
import torch
from pytest import approx

from ipgan.geometry.spline import pixel_grid
from train import losses
from train.losses import Kind, Margin


def logits(*probabilities):
    return torch.tensor(probabilities).logit()


def at_angles(*angles, length=1.0):
    return length * torch.tensor([[cos(a), cos(a - pi / 2)] for a in angles])


def test_the_discriminator_maximises_ipgan_equation_1():
    value = (log(0.9) + log(0.6)) / 2 + (log(1 - 0.2) + log(1 - 0.5)) / 2
    assert losses.discriminator_loss(logits(0.9, 0.6), logits(0.2, 0.5)) == approx(-value)


def test_the_generator_has_both_forms_of_equation_1():
    assert losses.generator_loss(logits(0.2)) == approx(-log(0.2))
    assert losses.generator_loss(logits(0.2), saturating=True) == approx(log(0.8))


def test_r1_of_a_linear_critic_is_half_its_squared_weights():
    images = torch.randn(5, 2, requires_grad=True)
    assert losses.r1_penalty(images @ torch.tensor([3.0, 4.0]), images) == approx(12.5)


def test_distance_is_the_mean_absolute_difference():
    assert losses.distance(torch.tensor([[1.0, -2]]), torch.tensor([[0.5, 2]])) == approx(2.25)


@pytest.mark.parametrize("theta", [0, 0.3, pi / 2, 2.5, pi])
def test_equation_7_in_the_papers_and_in_general_form(theta):
    a, b = at_angles(0.4, length=7), at_angles(0.4 + theta, length=0.1)
    assert losses.identity_loss(a, b, Margin()) == approx(30 * (1 - cos(theta)), abs=1e-4)
    general = -64 * (cos(1.35 * theta + 0.5) - 0.2)
    assert losses.identity_loss(a, b, Margin(64, 1.35, 0.5, 0.2)) == approx(general, abs=1e-4)


@pytest.mark.parametrize("sign", [1, -1])
def test_equation_7_has_a_finite_slope_where_arccos_does_not(sign):
    a = torch.randn(3, 8, requires_grad=True)
    losses.identity_loss(a, sign * a.detach(), Margin(angle=0.5)).backward()
    assert a.grad.isfinite().all()


@pytest.mark.parametrize("sigmas", [(1, 0, 0), (2, 0, 0), (1, 0, 0.35), (1, 0.5, 0)])
def test_equation_5_as_softmax_sphereface_cosface_and_arcface(sigmas):
    own = exp(4 * (cos(sigmas[0] * 0.6 + sigmas[1]) - sigmas[2]))
    expected = -log(own / (own + exp(4 * cos(0.4)) + exp(4 * cos(2.1))))
    features, centres = at_angles(0.4, length=3), at_angles(0, 1, 2.5, length=2)
    found = losses.margin_softmax(features, centres, torch.tensor([1]), Margin(4, *sigmas))
    assert found == approx(expected, rel=1e-5)


def test_the_patch_loss_averages_over_patches():
    patches = torch.tensor([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]]).log().T.view(1, 3, 1, 2) + 5
    expected = {Kind.CARICATURE: 0.7 * 0.1, Kind.PHOTO: 0.2 * 0.3, Kind.GENERATED: 0.1 * 0.6}
    for kind, product in expected.items():
        assert losses.patch_loss(patches, kind) == approx(-log(product) / 2)


def test_the_identity_classes_are_y_then_y_plus_m_then_y_plus_2m():
    scores = torch.tensor([[0.05, 0.4, 0.1, 0.25, 0.05, 0.15]]).log()
    for kind, chance in {Kind.CARICATURE: 0.4, Kind.PHOTO: 0.25, Kind.GENERATED: 0.15}.items():
        assert losses.person_loss(scores, torch.tensor([1]), kind) == approx(-log(chance))


def test_the_fold_penalty_is_zero_at_rest_and_counts_a_mirror():
    grid = pixel_grid(6, 8)
    assert losses.fold_penalty(grid) == 0
    assert losses.fold_penalty(grid.flip(2)) == approx(1.1)
