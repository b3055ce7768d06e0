"""The papers' networks against their descriptions."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F

from ipgan import Caricaturist, IpganError
from ipgan.bundled import EXAMPLES
from ipgan.geometry.spline import pixel_grid, spline_grid
from ipgan.nets import blocks
from ipgan.nets.checkpoints import load_model, save_model
from ipgan.nets.ipgan import Ipgan, IpganConfig
from ipgan.nets.warpgan import CONTROLLERS, Warpgan, WarpganConfig
from train.discriminators import Discriminator, IdentityDiscriminator, IdentityHead


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def small_ipgan():
    return Ipgan(IpganConfig(size=32, width=4, max_width=8, depth=2, style_dim=4))


def small_warpgan(**changes):
    model = Warpgan(WarpganConfig(size=32, width=2, blocks=1, **changes))
    nn.init.normal_(model.decoder.to_rgb.weight, std=0.1)
    return model


def convolutions(network):
    layers = [m for m in network.modules() if isinstance(m, nn.Conv2d)]
    return [(m.kernel_size[0], m.stride[0], m.out_channels) for m in layers]


def linears(network):
    return [(m.in_features, m.out_features) for m in network.modules() if isinstance(m, nn.Linear)]


def test_ipgan_has_the_layers_of_section_3_2():
    with torch.device("meta"):
        model, critic, photos = Ipgan(IpganConfig()), Discriminator(), torch.zeros(2, 3, 256, 256)
        content, codes = model.encode(photos), model.encode_style(photos)
        painted, middle = model.render(content, codes)
        assert IdentityHead(model.channels, model.side)(middle).shape == (2, 512)
        assert critic(photos).shape == (2,)
    assert (content["maps"].shape, codes.shape) == ((2, 512, 16, 16), (2, 128))
    assert painted.shape == photos.shape
    norms = [type(block.norm1) for block in (*model.encoder[1:], *model.middle, *model.up)]
    assert norms == [blocks.InstanceNorm] * 6 + [blocks.AdaLIN] * 2 + [blocks.AdaIN] * 4
    assert linears(model.controller) == [(512 * 16 * 16, 128), (128, 32), (128, 32)]
    for network, adalins in ((model.style_encoder, 0), (critic, 1)):
        kinds = [type(module) for module in network.modules()]
        assert (kinds.count(blocks.ResidualBlock), kinds.count(blocks.AdaLIN)) == (6, adalins)
        assert convolutions(network)[-1] == (4, 1, 512)


def test_warpgan_has_the_layers_of_appendix_a():
    with torch.device("meta"):
        model, critic = Warpgan(WarpganConfig()), IdentityDiscriminator(126)
        patches, people = critic(torch.zeros(2, 3, 256, 256))
    stem, residual = [(7, 1, 64), (4, 2, 128), (4, 2, 256)], [(3, 1, 256)] * 6
    assert (convolutions(model.style_encoder), linears(model.style_encoder)) == (stem, [(256, 8)])
    assert convolutions(model.encoder) == stem + residual
    assert convolutions(model.decoder) == [*residual, (5, 1, 128), (5, 1, 64), (7, 1, 3)]
    assert linears(model.decoder) == [(8, 128), (128, 128), (128, 512)]
    assert linears(model.controller) == [(64 * 64 * 256, 128), (128, 32), (128, 32)]
    assert convolutions(critic) == [*((4, 2, 32 << n) for n in range(5)), (1, 1, 3)]
    assert (patches.shape, people.shape) == ((2, 3, 8, 8), (2, 378))


def test_the_generators_first_blank_picture_does_not_blow_up_the_discriminator():
    critic = IdentityDiscriminator(2, size=16, width=4, depth=2)
    critic(torch.zeros(1, 3, 16, 16))[1].logsumexp(1).backward()
    assert 0 < critic.features.bias.grad.norm() < 100


def test_adalin_blends_instance_and_layer_normalisation():
    norm, x, style = blocks.AdaLIN(3, 2), torch.randn(2, 3, 4, 4) * 2 + 1, torch.randn(2, 2)
    instance, layer = F.instance_norm(x), F.layer_norm(x, x.shape[1:])
    gamma, beta = norm.affine(style)[..., None, None].chunk(2, 1)
    torch.testing.assert_close(norm(x, style), (1 + gamma) * (0.9 * instance + 0.1 * layer) + beta)


def test_control_points_start_as_in_warpgans_source():
    model = small_warpgan(points=400)
    points, moves = (128 * t for t in model.control(model.encode(torch.randn(64, 3, 32, 32))))
    mean = model.controller.places.bias.view(-1, 2)
    spreads = [t.detach().std().item() for t in (mean, points - mean, moves)]
    assert spreads == pytest.approx([50, 7, 1], rel=0.2)


@pytest.mark.parametrize("make", [small_ipgan, small_warpgan])
def test_gradients_reach_the_points_and_their_displacements(make):
    model, photos = make(), torch.randn(2, 3, 32, 32)
    model(photos, model.encode_style(photos)).square().mean().backward()
    for head in (model.controller.places, model.controller.moves):
        assert head.bias.grad.isfinite().all() and head.bias.grad.all()


@pytest.mark.parametrize("warp", ["points", "projective", "dense"])
def test_each_warp_can_learn_a_shift_from_pixels(warp):
    model, places = small_warpgan(warp=warp, texture=False), pixel_grid(32, 32)
    photo, wanted = (F.pad(g, (0, 1)).permute(0, 3, 1, 2) for g in (places, places - 0.1))
    optimizer = torch.optim.Adam(model.controller.moves.parameters(), 0.03)
    for _ in range(40):
        optimizer.zero_grad()
        F.mse_loss(model(photo, None), wanted).backward()
        optimizer.step()
    moved = (places - model.grid(model.encode(photo)))[:, 8:-8, 8:-8]
    assert (moved - 0.1).abs().mean() < 0.02


@pytest.mark.parametrize("warp", CONTROLLERS)
def test_the_points_that_drawing_gets_stand_for_the_trained_warp(warp):
    model = small_warpgan(warp=warp)
    if warp == "dense":  # A smooth field, as training makes: the start is white noise.
        model.controller.moves.bias.data = 12 * pixel_grid(16, 16).mul(2).sin().flatten()
    content = model.encode(torch.rand(2, 3, 32, 32))
    trained, drawn = model.grid(content), spline_grid(*model.control(content), 32, 32)
    assert (trained - drawn).abs().mean() <= 0.1 * (trained - pixel_grid(32, 32)).abs().mean()


def test_the_projective_warp_keeps_lines_straight():
    model = small_warpgan(warp="projective")
    nn.init.normal_(model.controller.moves.bias, std=20)
    grid = model.grid(model.encode(torch.rand(1, 3, 32, 32)))[0].detach()
    line = grid[range(32), range(32)]
    assert torch.linalg.svdvals(line - line.mean(0))[1] < 1e-4
    assert line.diff(dim=0).norm(dim=1).std() > 1e-3  # Unevenly spaced, so not affine.


def test_warp_noise_is_a_clamped_normal_from_its_seed():
    model, seen = small_ipgan(), []
    content = model.encode(torch.randn(1, 3, 32, 32))
    model.controller.register_forward_pre_hook(
        lambda _, args: seen.append(args[0] - content["maps"])
    )
    for noise, seed in ((1, 5), (1, 5), (1, 6), (0.5, 5)):
        model.control(content, noise, seed)
    assert seen[0].abs().max().item() == pytest.approx(0.1, abs=1e-5)
    assert (seen[0].abs() > 0.0999).float().mean().item() == pytest.approx(0.92, abs=0.04)
    assert torch.equal(seen[0], seen[1]) and not torch.equal(seen[0], seen[2])
    torch.testing.assert_close(seen[3], seen[0] / 2)


def test_ipgan_seeds_follow_the_training_codes():
    model, codes = small_ipgan(), torch.randn(500, 4) @ torch.randn(4, 4) + 3
    model.fit_styles(codes)
    drawn = torch.cat([model.style_code(seed) for seed in range(3000)])
    torch.testing.assert_close(drawn.mean(0), codes.mean(0), atol=0.15, rtol=0)
    torch.testing.assert_close(drawn.T.cov(), codes.T.cov(), atol=0.3, rtol=0.1)


@pytest.mark.parametrize(
    "make", [small_ipgan, *(lambda w=w: small_warpgan(warp=w) for w in CONTROLLERS)]
)
def test_saved_weights_draw_through_the_pipeline(make, tmp_path):
    save_model(make(), tmp_path / "w.safetensors")
    artist = Caricaturist(load_model(tmp_path / "w.safetensors"))
    portrait = artist.prepare(EXAMPLES[0])
    first, second = (artist.draw(portrait, style=seed, size=64, alpha=2) for seed in (1, 2))
    assert first.image.size == (64, 64) and np.isfinite(first.grid).all()
    assert first.image.tobytes() != second.image.tobytes()
    with pytest.raises(IpganError, match="single features"):
        artist.draw(portrait, nose=1)


@pytest.mark.parametrize("changes", [{"size": 100}, {"size": 32}, {"width": 0}, {"depth": 99}])
def test_a_config_that_cannot_be_built_is_refused(changes):
    with pytest.raises(IpganError):
        IpganConfig(**changes)
