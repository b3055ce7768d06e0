"""The shipped weights, on the example photos."""

import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageEnhance, ImageFilter

from ipgan import Caricaturist, IpganError, NoFaceError, bundled
from ipgan.geometry.spline import jacobians
from ipgan.nets.studio import painter
from ipgan.portrait import Memo
from train.studio.targets.colour import to_lab

CHIN, EYES, NOSE_BASE, MOUTH_CORNERS = 4, (15, 21), 24, (27, 29)


def pixel(result, place):
    x, y = ((np.asarray(place) + 1) / 2 * result.image.width).astype(int)
    return np.asarray(result.image)[y - 6 : y + 6, x - 6 : x + 6]


def length(points, first, second):
    return np.linalg.norm(points[first] - points[second])


@pytest.mark.parametrize("path", bundled.EXAMPLES, ids=lambda path: path.stem)
def test_a_photo_becomes_a_big_headed_picture_of_a_face(artist, path):
    result = artist.draw(path)
    assert (result.image.size, result.image.mode) == ((512, 512), "RGB")
    landed = result.points + result.displacements
    assert length(landed, *EYES) > 1.12 * length(result.points, *EYES)
    assert length(landed, -7, -6) < 0.8 * length(result.points, -7, -6)  # the neck
    # MTCNN, which shares nothing with the model, finds the features where the points landed.
    (face,) = artist.find_faces(result.image)
    corners = np.array(face.five[3:]) / 256 - 1
    assert np.abs(corners - result.handles[list(MOUTH_CORNERS)]).max() < 0.09


def test_different_people_get_different_shapes(artist):
    first, second = (artist.draw(path).displacements for path in bundled.EXAMPLES[:2])
    assert np.abs(first - second).max() > 0.03


def test_every_kind_of_input_gives_the_same_picture(artist):
    path = bundled.EXAMPLES[0]
    image = Image.open(path)
    sources = [path, str(path), path.read_bytes(), image, np.asarray(image)]
    assert len({artist.draw(source, size=128).image.tobytes() for source in sources}) == 1


def test_alpha_scales_the_displacements(artist, portrait, difference):
    still, one, two = (artist.draw(portrait, alpha=a, strength=0) for a in (0, 1, 2))
    assert not still.displacements.any()
    assert difference(still.image, still.before()) < 0.01
    np.testing.assert_allclose(two.displacements, 2 * one.displacements)
    assert difference(one.image, one.before()) > 5


def test_the_top_of_the_alpha_range_is_the_boldest(artist, portrait):
    results = [artist.draw(portrait, alpha=a, size=64) for a in (2, 2.5, 3)]
    low, middle, high = (length(r.handles / r.zoom, *EYES) for r in results)
    assert low * 1.03 < middle < high / 1.03


def test_noise_varies_the_shape_by_its_seed(artist, portrait):
    def moves(**choices):
        return artist.draw(portrait, size=64, **choices).displacements

    np.testing.assert_array_equal(moves(noise_seed=1), moves(noise_seed=2))
    np.testing.assert_array_equal(moves(noise=1, noise_seed=7), moves(noise=1, noise_seed=7))
    for first, second in combinations([moves(noise=1, noise_seed=n) for n in range(4)], 2):
        assert 0.015 < np.abs(first - second).max() < 0.35


@pytest.mark.parametrize(
    ("feature", "ends"),
    [
        ("eyes", (16, 18)),
        ("nose", (17, NOSE_BASE)),
        ("mouth", MOUTH_CORNERS),
        ("jaw", (30, CHIN)),
        ("forehead", (11, 32)),
    ],
)
def test_each_feature_turns_up_and_down(artist, portrait, feature, ends):
    results = [artist.draw(portrait, size=64, **{feature: amount}) for amount in (-1, 0, 1)]
    less, usual, more = (length(r.points + r.displacements, *ends) for r in results)
    assert less * 1.05 < usual < more / 1.05


def test_named_styles_and_runs_of_seeds_all_differ(artist, portrait, difference):
    assert {"comic", "oil", "watercolor", "pencil"} < set(artist.styles)
    assert len(artist.styles) >= 8
    for styles in (artist.styles, range(-6, 6), (2**70, 2**70 + 9, 0)):
        images = [artist.draw(portrait, style=style, size=128).image for style in styles]
        assert min(difference(*pair) for pair in combinations(images, 2)) > 6


@pytest.mark.parametrize("style", ["comic", "pencil", "oil", "popart"])
def test_a_reference_picture_passes_on_its_style(artist, portrait, difference, style):
    reference = artist.draw(bundled.EXAMPLES[1], style=style).image
    matched = artist.draw(portrait, style=reference).image
    distances = {
        name: difference(matched, artist.draw(portrait, style=name).image) for name in artist.styles
    }
    assert min(distances, key=distances.get) == style


@pytest.mark.parametrize("style", ["comic", "oil", "watercolor"])
@pytest.mark.parametrize("name", ["astronaut", "headwrap", "curls"])
def test_skin_keeps_its_tone(artist, style, name):
    photo = next(path for path in bundled.EXAMPLES if path.stem == name)
    portrait, tones = artist.prepare(photo), []
    for strength in (0, 1):
        result = artist.draw(portrait, style=style, strength=strength)
        # A grid over both cheeks and the nose, as one place may hold a highlight.
        eyes, corners = result.handles[list(EYES)], result.handles[list(MOUTH_CORNERS)]
        rows = np.linspace(eyes, corners, 7)[2:6]
        cheeks = np.concatenate([a + np.linspace(-0.2, 1.2, 9)[:, None] * (b - a) for a, b in rows])
        colours = torch.tensor(np.stack([pixel(result, cheek) for cheek in cheeks])) / 255
        tones.append(to_lab(colours.permute(0, 3, 1, 2))[:, 0].mean())
    assert abs(tones[1] - tones[0]) < 6


@pytest.mark.parametrize("style", ["comic", "oil"])
def test_cpus_with_and_without_bfloat16_draw_alike(artist, monkeypatch, difference, style):
    pictures = []
    for capable in (False, True):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda c=capable: {"avx512_bf16": c})
        pictures.append(artist.draw(bundled.EXAMPLES[0], style=style).image)
    assert 0 < difference(*pictures) < 2


def test_the_painters_bands_leave_no_seam(artist, portrait, monkeypatch):
    content = {name: portrait.content[name].float() for name in ("sketch", "base", "coloured")}
    with torch.inference_mode():
        banded = artist.model.painter(content, artist.model.style_code("comic"))
        monkeypatch.setattr(painter, "_BAND", 256)
        whole = artist.model.painter(content, artist.model.style_code("comic"))
    torch.testing.assert_close(banded, whole, atol=1e-3, rtol=0)


def test_a_wide_hat_stays_in_the_picture(artist, portrait):
    (subject,) = portrait.content["subjects"]
    head = subject.geometry.head
    brim = np.exp(-(((head.imag + 0.4) / 0.12) ** 2))
    head = head + brim * (1.15 * np.sign(head.real) - head.real)
    wide = replace(subject, geometry=replace(subject.geometry, head=head))
    hatted = replace(portrait, content={**portrait.content, "subjects": [wide]}, memo=Memo())
    widths = []
    for each in (portrait, hatted):
        result = artist.draw(each, backdrop="transparent")
        columns = np.flatnonzero(np.asarray(result.image)[:300, :, 3].any(0))
        assert 0 < columns[0] < columns[-1] < 511
        widths.append(np.ptp(columns) / result.zoom)
    assert widths[1] > 1.5 * widths[0]


@pytest.mark.parametrize("style", ["airbrush", "watercolor"])
def test_a_black_and_white_photo_is_painted_in_one_hue(artist, style):
    def hues(photo):
        pixels = torch.tensor(np.asarray(artist.draw(photo, style=style, size=128).image)) / 255
        _, a, b = to_lab(pixels.permute(2, 0, 1)[None])[0].flatten(1)
        return np.ptp(np.percentile(torch.atan2(b, a)[torch.hypot(a, b) > 8].rad2deg(), [1, 99]))

    photo = Image.open(bundled.EXAMPLES[0])
    assert hues(photo.convert("L")) < 30 < hues(photo)


def test_strength_blends_down_to_the_photo(artist, portrait):
    photo, half, full = (
        np.asarray(artist.draw(portrait, strength=s).image, float) for s in (0, 0.5, 1)
    )
    assert np.abs(half - (photo + full) / 2).mean() < 1


def test_backdrops(artist, portrait):
    clear = artist.draw(portrait, style="comic", backdrop="transparent")
    assert clear.image.mode == "RGBA"
    assert (pixel(clear, clear.handles[NOSE_BASE])[..., 3] == 255).all()
    pixels = np.asarray(clear.image)
    assert not pixels[:40, :40, 3].any()
    assert len(np.unique(pixels[:40, :40].reshape(-1, 4), axis=0)) == 1  # no room hides there
    assert artist.draw(portrait, backdrop="teal").image.getpixel((3, 3)) == (0, 128, 128)
    room = artist.draw(portrait, strength=0).image.getpixel((3, 3))
    assert artist.draw(portrait, backdrop="original").image.getpixel((3, 3)) == room


def test_a_print_looks_like_the_preview_but_crisper(artist, portrait, difference):
    preview, large = (artist.draw(portrait, style="comic", size=s).image for s in (512, 2048))
    assert difference(large.reduce(4), preview) < 3

    def steepest(image):
        return np.percentile(np.abs(np.diff(np.asarray(image.convert("L"), float))), 99.8)

    assert steepest(large) > 1.8 * steepest(preview.resize(large.size, Image.Resampling.BICUBIC))


@settings(max_examples=25)
@given(
    alpha=st.floats(0, 3),
    seed=st.integers(),
    jaw=st.floats(-1, 1),
    edits=st.lists(st.tuples(st.integers(0, 49), st.floats(-2, 2), st.floats(-2, 2)), max_size=3),
)
def test_no_setting_folds_the_face_or_loses_the_head(artist, portrait, alpha, seed, jaw, edits):
    result = artist.draw(portrait, alpha=alpha, noise=1, noise_seed=seed, jaw=jaw, edits=edits)
    assert (jacobians(torch.from_numpy(result.grid)[None]) > 0).all()
    if not edits:
        assert np.abs(result.handles[artist.model.head]).max() < 1


def test_a_dragged_point_lands_under_the_pointer_and_survives_other_changes(artist, portrait):
    result = artist.draw(portrait)
    target = result.handles[CHIN] + [0.03, 0.03]
    edits = result.dragged(CHIN, target)
    np.testing.assert_allclose(artist.draw(portrait, edits=edits).handles[CHIN], target, atol=0.01)
    plain, edited = (artist.draw(portrait, alpha=0.5, style=3, edits=e) for e in ((), edits))
    np.testing.assert_allclose(
        edited.displacements[CHIN] - plain.displacements[CHIN], edits[0][1:], atol=1e-6
    )


def test_the_neck_gives_way_to_a_dragged_jaw(artist, portrait):
    result = artist.draw(portrait)
    target = result.handles[3] + [-0.08, 0.08]
    dragged = artist.draw(portrait, edits=result.dragged(3, target))
    np.testing.assert_allclose(dragged.handles[3], target, atol=0.01)
    assert np.abs(dragged.handles - result.handles)[43:].max() > 0.02


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: ImageEnhance.Brightness(image).enhance(0.2),
        lambda image: ImageEnhance.Brightness(image).enhance(1.4),
        lambda image: image.filter(ImageFilter.GaussianBlur(2)),
        lambda image: image.reduce(3),
        lambda image: image.rotate(25, Image.Resampling.BICUBIC),
        lambda image: image.rotate(90),
        lambda image: image.convert("L"),
    ],
    ids=["dark", "bright", "blurred", "small", "tilted", "sideways", "grey"],
)
def test_hard_photos_give_the_same_head(artist, spoil):
    photo = Image.open(bundled.EXAMPLES[0])
    clean, hard = (
        np.asarray(artist.draw(image, style="comic", backdrop="transparent").image)[:400, :, 3]
        > 127
        for image in (photo, spoil(photo))
    )
    assert (clean & hard).sum() / (clean | hard).sum() > 0.8


def test_threads_can_share_a_portrait(artist, portrait):
    def draw(number):
        return artist.draw(portrait, style=number % 3, alpha=number % 2, size=128).image.tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(draw, range(12))) == [draw(number) for number in range(6)] * 2


def test_a_portrait_from_another_artist_is_prepared_again(artist, portrait):
    result = Caricaturist.load(device="cpu").draw(portrait)
    assert result.portrait.model is not artist.model
    assert result.image.tobytes() == artist.draw(portrait).image.tobytes()


def test_no_face(artist):
    blank = io.BytesIO()
    Image.linear_gradient("L").save(blank, "PNG")
    assert artist.find_faces(blank.getvalue()) == []
    with pytest.raises(NoFaceError, match="No face"):
        artist.draw(blank.getvalue())


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"alpha": 3.1}, "alpha must be a number from 0 to 3"),
        ({"noise": float("nan")}, "noise must be"),
        ({"size": 100.5}, "size must be a whole number"),
        ({"style": "crayon"}, "not a style; use watercolor"),
        ({"style": 1.5}, "whole number"),
        ({"backdrop": "plaid"}, "backdrop must be"),
        ({"edits": [(200, 0, 0)]}, "points 0 to 49"),
        ({"face": 1}, "one face"),
        ({"face": -1}, "face must be"),
        ({"colour": "red"}, "not a setting"),
    ],
)
def test_a_bad_setting_gets_one_sentence(artist, choices, message):
    with pytest.raises(IpganError, match=message) as caught:
        artist.draw(bundled.EXAMPLES[0], **choices)
    assert "\n" not in str(caught.value)


def test_an_unknown_device_is_refused():
    with pytest.raises(IpganError, match="not available"):
        Caricaturist.load(device="abacus")
