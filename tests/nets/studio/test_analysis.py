"""What the shipped model understands of the examples, and how that shows in their pictures."""

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw
from scipy import ndimage
from skimage.color import rgb2lab

from ipgan import bundled
from ipgan.nets.studio import colour
from ipgan.nets.studio.filters import blur, filled

EXAMPLES = {path.stem: path for path in bundled.EXAMPLES}


@pytest.fixture(scope="module")
def subjects(artist):
    return {name: artist.prepare(path).content["subjects"][0] for name, path in EXAMPLES.items()}


def subject_of(artist, photo):
    return artist.prepare(photo).content["subjects"][0]


def test_colours_match_scikit_image_and_return():
    rgb = np.random.default_rng(0).random((50, 3))
    np.testing.assert_allclose(colour.to_lab(rgb), rgb2lab(rgb), atol=0.1)
    np.testing.assert_allclose(colour.to_rgb(colour.to_lab(rgb)), rgb, atol=1e-3)


@pytest.mark.parametrize("sigma", [1.5, 4, 12])
def test_blur_matches_scipy(sigma):
    image = torch.zeros(160, 128)
    image[60:100, 50:80] = 1
    np.testing.assert_allclose(blur(image, sigma), ndimage.gaussian_filter(image, sigma), atol=5e-3)


def test_filling_keeps_what_is_known_and_lets_nothing_else_in():
    image, known = torch.full((1, 64, 64), 9.0), torch.zeros(64, 64)
    image[:, 8:24, 8:24], known[8:24, 8:24] = torch.linspace(0, 1, 16), 1
    result = filled(image, known)
    torch.testing.assert_close(result[:, 8:24, 8:24], image[:, 8:24, 8:24])
    assert 0 <= result.min() <= result.max() <= 1


@pytest.mark.parametrize(
    ("noticed", "names"),
    [
        (lambda s: s.has("glasses"), {"hopper", "glasses"}),
        (lambda s: len(s.geometry.hat) > 0, {"hopper", "headwrap", "scarf"}),
        (lambda s: len(s.geometry.whiskers) > 300, {"beard"}),
        (lambda s: not np.array_equal(s.palette.neck, s.palette.skin), {"scarf"}),
        (lambda s: s.has("sunglasses") or s.profile or s.monochrome, set()),
    ],
    ids=["glasses", "hats", "whiskers", "wrapped necks", "what none of them has"],
)
def test_it_notices_what_each_example_wears(subjects, noticed, names):
    assert {name for name, subject in subjects.items() if noticed(subject)} == names


def test_teeth_are_drawn_for_a_smile_and_not_for_closed_lips(subjects):
    assert subjects["curls"].expression.teeth and subjects["astronaut"].expression.teeth
    assert not subjects["parting"].expression.teeth


@pytest.mark.parametrize("name", ["astronaut", "headwrap"])
@pytest.mark.parametrize("lamp", [(1, 0.6, 0.25), (0.35, 0.6, 1), (0.55, 1, 0.5)])
def test_a_lamps_colour_does_not_become_the_skins(artist, subjects, name, lamp):
    pixels = np.asarray(Image.open(EXAMPLES[name])) / 255
    lit = subject_of(artist, colour.encoded(colour.linear(pixels) * lamp))
    shift = rgb2lab(lit.palette.skin) - rgb2lab(subjects[name].palette.skin)
    assert np.hypot(*shift[1:]) < 6


def test_skin_tones_keep_their_order_even_in_a_dim_photo(artist, subjects):
    dim = subject_of(artist, np.asarray(Image.open(EXAMPLES["headwrap"])) // 4)
    dark, pale, dimmed = (
        rgb2lab(s.palette.skin)[0] for s in (subjects["headwrap"], subjects["glasses"], dim)
    )
    assert dark + 18 < pale and abs(dimmed - dark) < 10


def test_a_head_that_the_photo_cuts_off_is_whole_and_round(artist):
    photo = Image.open(EXAMPLES["parting"])
    portrait = artist.prepare(photo)
    top = int(portrait.alignment.to_photo((0, -0.48))[1])
    cut = artist.prepare(photo.crop((0, top, *photo.size)))
    head = cut.content["subjects"][0].geometry.head
    heights = cut.alignment.to_photo(np.column_stack([head.real, head.imag]))[:, 1]
    assert heights.min() < -0.12 * abs(cut.alignment.axis)
    assert np.ptp(head.real[head.imag < head.imag.min() + 0.02]) < 0.6 * np.ptp(head.real)


@pytest.mark.xfail(strict=True, reason="The reader takes 0.07 crop units of this shadow for hair.")
def test_a_shadow_on_the_wall_is_not_hair(artist, subjects):
    photo = Image.open(EXAMPLES["parting"])
    portrait = artist.prepare(photo)
    head = subjects["parting"].geometry.head
    outline = portrait.alignment.to_photo(np.column_stack([head.real, head.imag]))
    shadow = Image.new("L", photo.size)
    ImageDraw.Draw(shadow).polygon((outline + np.array([45, 15])).ravel().tolist(), 120)
    ImageDraw.Draw(shadow).polygon(outline.ravel().tolist(), 0)
    photo.paste("black", mask=shadow)
    assert subject_of(artist, photo).geometry.head.real.max() < head.real.max() + 0.06


def test_the_picture_keeps_a_heads_tilt(artist):
    def tilt(degrees):
        photo = Image.open(EXAMPLES["parting"]).rotate(degrees, Image.Resampling.BICUBIC)
        handles = artist.draw(photo, size=64).handles
        return -np.degrees(np.arctan2(*(handles[21] - handles[15])[::-1]))

    assert 11 < tilt(8) - tilt(-8) < 17


def test_the_ears_setting_sizes_the_ears_and_not_the_face(artist):
    portrait = artist.prepare(EXAMPLES["parting"])
    small, large = (artist.draw(portrait, ears=ears, backdrop="transparent") for ears in (-1, 1))

    def width(result):
        row = int((result.handles[0, 1] + 1.06) * 256)
        return (np.asarray(result.image)[row, :, 3] > 127).sum() / result.zoom

    assert width(large) > 1.08 * width(small)
    np.testing.assert_array_equal(small.displacements[:31], large.displacements[:31])


def test_irises_are_round_however_the_eye_is_stretched(artist):
    portrait = artist.prepare(EXAMPLES["curls"])
    edits = [(15, -0.05, 0), (16, 0, -0.035), (18, 0, 0.02)]
    result = artist.draw(portrait, style="comic", size=1024, edits=edits)
    (left, top), (right, bottom) = (
        (f(result.handles[15:19], 0) + 1) * 512 for f in (np.min, np.max)
    )
    eye = np.asarray(result.image.convert("L"))[int(top) : int(bottom), int(left) : int(right)]
    pieces, _ = ndimage.label(ndimage.binary_opening(eye > 235, iterations=2))
    # The catchlight is a disc of the iris's own frame, and so has the iris's proportions.
    catchlight = min(ndimage.find_objects(pieces), key=lambda box: eye[box].size)
    height, width = eye[catchlight].shape
    assert width > 6 and abs(width - height) <= 2
