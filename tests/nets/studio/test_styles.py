"""The named styles, their backdrops, and reference pictures."""

import io
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image, ImageCms, ImageDraw, ImageFilter

from ipgan import Caricaturist, Settings, bundled
from ipgan.images import to_tensor
from ipgan.nets.studio.reference import SIZE, measure
from ipgan.nets.studio.styles import PATTERNS, by_name, manner_of, span
from ipgan.render import shaping
from train.studio.targets.styles import NAMED, named_codes

COLOURED = [name for name, dials in NAMED.items() if not dials.get("mono")]
TO_LAB = ImageCms.buildTransform(*map(ImageCms.createProfile, ("sRGB", "LAB")), "RGB", "LAB")
SKINS = ("light", "dark")


@pytest.fixture(scope="module")
def measurer():
    """Has the recipe's styles, and recognises no medium, so that it measures every reference."""
    artist = Caricaturist.load(device="cpu")
    artist.model.codes.copy_(named_codes())
    for parameter in artist.model.matcher.medium.parameters():
        parameter.data.zero_()
    return artist


@pytest.fixture(scope="module")
def sitter(measurer):
    return measurer.prepare(bundled.EXAMPLES[0])


@pytest.fixture(scope="module")
def sitters(measurer):
    """The examples with the lightest and the darkest skin."""
    everyone = map(measurer.prepare, bundled.EXAMPLES)
    dark, *_, light = sorted(
        everyone, key=lambda one: one.content["subjects"][0].palette.skin.sum()
    )
    return {"light": light, "dark": dark}


def reseeded(portrait, seed):
    return {**portrait.content, "subjects": [replace(portrait.content["subjects"][0], seed=seed)]}


def lab(image):
    pixels = np.asarray(ImageCms.applyTransform(image.convert("RGB"), TO_LAB))
    return np.dstack([pixels[..., 0] / 2.55, pixels[..., 1:].view(np.int8)])


@torch.inference_mode()
def patches(artist, portrait, style, vertices, half=7):
    """CIELAB around vertices of the face."""
    mesh = portrait.content["subjects"][0].geometry.mesh[vertices]
    places = 256 * (shaping.into_picture(shaping.shape(portrait, Settings()), mesh) + 1 + 1j)
    pixels = lab(artist.draw(portrait, style=style).image)
    corners = zip(places.real.astype(int) - half, places.imag.astype(int) - half, strict=True)
    return np.stack([pixels[y : y + 2 * half, x : x + 2 * half] for x, y in corners])


def cheeks(artist, portrait, style):
    return patches(artist, portrait, style, [50, 280, 101, 330]).mean((0, 1, 2))


def shaded_ball(light, shadow, ground):
    x, y = np.meshgrid(*[np.linspace(-1, 1, SIZE)] * 2)
    share = np.clip(0.6 - 0.9 * x, 0, 1)[..., None]
    ball = share * light + (1 - share) * np.array(shadow)
    return Image.fromarray(
        np.where((np.hypot(x, y) < 0.8)[..., None], ball, ground).astype("uint8")
    )


def line_drawing(fill="#f0d8b0", ground="#3060c0"):
    image = Image.new("RGB", (SIZE, SIZE), ground)
    pen = ImageDraw.Draw(image)
    for inset in (20, 55, 90):
        pen.ellipse((inset, inset, SIZE - inset, SIZE - inset), fill, "black", 3)
    return image


def roughened(image, blur):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (SIZE, SIZE), np.uint8))
    noise = np.asarray(noise.filter(ImageFilter.GaussianBlur(blur)), float)
    noise = 24 * (noise - noise.mean()) / noise.std()
    return Image.fromarray((np.asarray(image) + noise[..., None]).clip(0, 255).astype("uint8"))


SOFT = shaded_ball((225, 185, 160), (195, 155, 130), (40, 110, 60))
HARSH = shaded_ball((225, 185, 160), (30, 20, 15), (150, 30, 30))
BLUE = shaded_ball((120, 160, 240), (20, 30, 120), (10, 10, 40))


def test_only_the_two_cartoons_share_a_manner():
    manners = dict(zip(NAMED, (manner_of(by_name(code)) for code in named_codes()), strict=True))
    assert manners.pop("popart") == manners["comic"]
    assert len(set(manners.values())) == len(manners)


@pytest.mark.parametrize("skin", SKINS)
def test_colour_styles_keep_the_cheeks_lightness(measurer, sitters, skin):
    person = sitters[skin]
    levels = {style: cheeks(measurer, person, style)[0] for style in COLOURED}
    assert levels == pytest.approx(dict.fromkeys(COLOURED, levels["watercolor"]), abs=3)


@pytest.mark.parametrize("style", sorted(set(NAMED) - set(COLOURED)))
def test_one_colour_styles_tone_dark_skin_without_inking_it_over(measurer, sitters, style):
    light, dark = (cheeks(measurer, sitters[skin], style)[0] for skin in SKINS)
    assert 50 < dark < light - 6


def test_comic_is_flat_where_oil_has_brushwork(measurer, sitter):
    flat, painted = (patches(measurer, sitter, s, [199], 6)[..., 0].std() for s in ("comic", "oil"))
    assert flat < 0.3 and painted > 0.8


@pytest.mark.parametrize("style", NAMED)
def test_a_print_drawn_in_bands_is_the_small_picture(measurer, sitter, difference, style):
    small, large = (measurer.draw(sitter, style=style, size=size).image for size in (512, 1024))
    assert difference(small.reduce(8), large.reduce(16)) < 5


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_backdrops_shape_follows_the_person(measurer, sitter, pattern):
    code = measurer.model.style_code(1)  # A seed's colours are the same for everyone.
    for name in PATTERNS:
        code[:, span(name)] = name == pattern
    first, again, *others = (
        measurer.model.medium(reseeded(sitter, seed), code, 512, range(512))[1]
        for seed in (0, 0, 1, 2, 3)
    )
    assert first.equal(again)
    for other in others:
        assert min((first - each).abs().mean() for each in (other, other.flip(3))) > 0.01


@pytest.mark.parametrize(
    ("amount", "less", "more"),
    [
        ("contrast", SOFT, HARSH),
        ("line", HARSH, line_drawing()),
        ("flatness", HARSH, line_drawing()),
        ("grain", SOFT, roughened(SOFT, 0)),
        ("brushwork", SOFT, roughened(SOFT, 2)),
    ],
)
def test_each_amount_of_a_look_is_measured(amount, less, more):
    low, high = (getattr(measure(np.asarray(each) / 255), amount) for each in (less, more))
    assert high > low + 0.5


def test_a_reference_chooses_the_manner(measurer):
    pictures = line_drawing(), roughened(SOFT, 2), SOFT, line_drawing("white", "white")
    codes = measurer.model.encode_style(torch.cat([to_tensor(each) for each in pictures]))
    manners = [manner_of(by_name(code)).name for code in codes]
    assert manners == ["CARTOON", "PAINT", "AIRBRUSH", "BRUSH_PEN"]


def test_a_reference_lends_the_figure_its_colours_and_its_shadows(measurer, sitter):
    green, red = (
        lab(measurer.draw(sitter, style=each, backdrop="#ffffff").image) for each in (SOFT, HARSH)
    )
    assert (green[..., 1] < -20).mean() > 0.01 > (red[..., 1] < -20).mean()
    soft, harsh = (
        np.ptp(patches(measurer, sitter, each, [187, 411])[..., 0].mean((1, 2)))
        for each in (SOFT, HARSH)
    )
    assert harsh > soft + 5


@pytest.mark.parametrize("skin", SKINS)
@pytest.mark.parametrize("reference", [SOFT, BLUE, line_drawing("#f8f8e0")])
def test_a_reference_leaves_the_skin_the_sitters(measurer, sitters, skin, reference):
    person = sitters[skin]
    shift = cheeks(measurer, person, reference) - cheeks(measurer, person, "watercolor")
    assert abs(shift[0]) < 4 and np.hypot(*shift[1:]) < 12


@pytest.mark.parametrize("colour", ["black", "white", "red"])
def test_a_blank_reference_still_draws_a_face(measurer, sitter, colour):
    eyes = patches(measurer, sitter, Image.new("RGB", (8, 8), colour), [468, 473], 14)
    assert np.ptp(eyes[..., 0]) > 30


def test_the_shipped_encoder_tells_its_own_media_from_other_pictures(artist, portrait):
    def read(image):
        image.convert("RGB").resize((512, 512)).save(saved := io.BytesIO(), "JPEG")
        return by_name(artist.model.encode_style(to_tensor(Image.open(saved)))[0])

    def medium(dials):
        return manner_of(dials), dials["dots"], dials["tinge"]

    missed = [
        style
        for style in artist.styles
        if medium(read(artist.draw(portrait, style=style).image))
        != medium(by_name(artist.model.style_code(style)[0]))
    ]
    assert set(missed) <= {"marker"}  # It is near enough to the watercolour to be taken for it.
    assert read(portrait.thumbnail(512).crop((128, 128, 384, 384)))["tinge"] == 1
