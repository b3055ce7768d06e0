"""Whole figures through the library, checked against their pixels."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from ipgan import Caricaturist, IpganError, Settings, bundled, export
from ipgan.cli import main
from ipgan.nets import PRESETS
from ipgan.nets.studio.drawing.pieces import PieceDrawing
from ipgan.portrait import Memo
from ipgan.settings import BODIES

SIZE = 512
CHIN, RIGHT_SHOULDER = 4, 47


@pytest.fixture
def cut_out(artist, portrait):
    def draw(body="wave", sitter=portrait, **changes):
        return artist.draw(sitter, body=body, backdrop="transparent", style="comic", **changes)

    return draw


def solid(result):
    return np.asarray(result.image)[..., 3] > 200


def pixel(*coordinates):
    return [round((c + 1) * SIZE / 2) for c in coordinates]


def with_subject(portrait, **changes):
    subject = replace(portrait.content["subjects"][0], **changes)
    return replace(portrait, content=portrait.content | {"subjects": [subject]}, memo=Memo())


@pytest.mark.parametrize("body", BODIES[1:])
def test_every_body_fills_the_picture_in_one_piece_with_its_head(cut_out, body):
    result = cut_out(body)
    rows, columns = np.nonzero(np.asarray(result.image)[..., 3] > 8)
    drawn = columns.min(), rows.min(), columns.max(), rows.max()
    assert min(drawn) > 0 and max(drawn) < SIZE - 1
    assert rows.max() - rows.min() > 0.9 * SIZE
    assert drawn == pytest.approx(pixel(*result.figure.bounds), abs=6)
    pieces, _ = ndimage.label(solid(result))
    x, y = pixel(*result.figure.eyes)
    person = pieces == pieces[y, x]
    assert person.sum() > 0.85 * solid(result).sum()  # Balloons and notes float free.
    assert np.nonzero(person)[0].max() > pixel(result.figure.feet[1])[0] - 25


@pytest.mark.parametrize("body", ["bust", "suit"])
def test_the_figures_measures_agree_with_the_control_points(cut_out, body):
    result = cut_out(body, alpha=2)
    figure, handles = result.figure, result.handles
    assert figure.eyes == pytest.approx(handles[15:23].mean(0), abs=0.06 * figure.head_size)
    assert figure.face[3] == pytest.approx(handles[CHIN, 1], abs=0.06 * figure.head_size)
    assert pixel(figure.head[1])[0] == pytest.approx(np.nonzero(solid(result))[0].min(), abs=6)
    assert 0.7 < figure.head_size / np.ptp(handles[:9, 0]) < 1.4
    assert (figure.feet is None) == (body == "bust")


@pytest.mark.parametrize("body", ["bust", "thumbs_up"])
def test_clothes_take_the_colour_and_the_face_does_not(cut_out, body):
    own, green = cut_out(body), cut_out(body, clothes="#00c000")

    def greens(result):
        red, green, blue, _ = np.asarray(result.image, int).transpose(2, 0, 1)
        return (solid(result) & (green > red + 80) & (green > blue + 80)).sum()

    assert greens(own) == 0 and greens(green) > 3000
    left, top, right, _ = pixel(*own.figure.face)
    face = left, top, right, pixel(own.figure.eyes[1])[0] + 20
    assert own.image.crop(face) == green.image.crop(face)


def test_the_body_takes_the_sitters_skin_and_clothes(cut_out, portrait):
    palette = portrait.content["subjects"][0].palette
    odd = replace(palette, skin=np.array([0.2, 0.8, 0.2]), clothes=np.array([0.8, 0.2, 0.8]))
    result = cut_out(sitter=with_subject(portrait, palette=odd))
    below = np.asarray(result.image, int)[pixel(result.figure.face[3])[0] + 25 :]
    red, green, blue, _ = below[below[..., 3] > 200].T
    assert (green > red + 80).sum() > 300
    assert (np.minimum(red, blue) > green + 80).sum() > 2000


def test_builds_differ_in_girth_and_a_child_is_shorter(cut_out):
    girths, heights = {}, {}
    for build in ("slim", "average", "broad", "child"):
        result = cut_out("cheer", build=build)
        figure = result.figure
        heights[build] = (figure.feet[1] - figure.face[3]) / figure.head_size
        (waist,) = pixel(0.68 * figure.face[3] + 0.32 * figure.feet[1])
        girths[build] = solid(result)[waist].sum() / figure.head_size
    assert 1.1 * girths["slim"] < girths["average"] < girths["broad"] / 1.3
    assert heights["child"] < 0.8 * heights["average"]


@pytest.mark.parametrize(("chance", "build"), [(0.9, "child"), (0.1, "average")])
def test_the_default_build_follows_the_face(cut_out, portrait, chance, build):
    attributes = portrait.content["subjects"][0].attributes | {"child": chance}
    sitter = with_subject(portrait, attributes=attributes)
    assert cut_out(sitter=sitter).image == cut_out(sitter=sitter, build=build).image


@pytest.mark.parametrize("scarf", [False, True])
def test_a_huge_head_hides_no_raised_hand(cut_out, portrait, scarf):
    subject = portrait.content["subjects"][0]
    geometry, green = subject.geometry, np.array([0.1, 0.9, 0.1])
    wide = 2.6 * geometry.head.real + 1j * (1.2 * geometry.head.imag + 0.25)
    geometry = replace(geometry, head=wide, hat=wide if scarf else geometry.hat[:0])
    sitter = with_subject(portrait, geometry=geometry, palette=replace(subject.palette, skin=green))
    result = cut_out(sitter=sitter, alpha=0, build="child")
    left, _, _, chin = pixel(*result.figure.face)
    red, green, _, _ = np.asarray(result.image, int)[:chin, : left - 12].transpose(2, 0, 1)
    assert (green > red + 120).sum() > 200


@pytest.mark.parametrize("photo", bundled.EXAMPLES[2::2], ids=lambda path: path.stem)
def test_a_hat_is_on_the_head_and_clear_of_the_eyes(artist, cut_out, photo):
    result = cut_out("graduate", artist.prepare(photo), clothes="#00c000")
    figure = result.figure
    x, eyes, top = pixel(*figure.eyes, figure.head[1])
    red, green, blue, _ = np.asarray(result.image, int)[:eyes, x].T
    cap = np.nonzero((green > red + 60) & (green > blue + 60))[0]
    assert cap.min() < top < cap.max() < eyes - 0.3 * figure.head_size * SIZE / 2


def test_a_dragged_point_lands_under_the_pointer_while_the_body_holds_still(cut_out):
    result = cut_out()
    to = result.handles[CHIN] + (0.02, -0.02)
    moved = cut_out(edits=result.dragged(CHIN, tuple(to.tolist())))
    assert moved.handles[CHIN] == pytest.approx(to, abs=0.005)
    legs = 0, 3 * SIZE // 4, SIZE, SIZE
    assert moved.image != result.image and moved.image.crop(legs) == result.image.crop(legs)


def test_a_dragged_shoulder_takes_the_body_along(cut_out):
    result = cut_out()
    to = result.handles[RIGHT_SHOULDER] + (0.08, 0)
    moved = cut_out(edits=result.dragged(RIGHT_SHOULDER, tuple(to.tolist())))
    (row,) = pixel(to[1] + 0.03)
    before, after = (np.nonzero(solid(each)[row])[0].max() for each in (result, moved))
    assert after > before + 8


def test_before_is_the_photo_in_the_figures_framing(artist, portrait, difference):
    result = artist.draw(portrait, body="wave", alpha=0)
    bust = artist.draw(portrait, alpha=0)
    faces = (
        each.before().crop(pixel(*each.figure.face)).resize((32, 32)) for each in (result, bust)
    )
    assert difference(*faces) < 8
    assert result.overlay().size == result.image.size


def test_a_new_warp_does_not_ink_the_body_again(cut_out, monkeypatch):
    first = cut_out()
    monkeypatch.setattr(PieceDrawing, "draw", lambda *_: pytest.fail("inked again"))
    assert cut_out(alpha=1.4).image != first.image


def test_a_print_is_the_same_picture(artist, portrait, difference):
    small, large = (
        artist.draw(portrait, body="chef", style="comic", backdrop="white", size=size).image
        for size in (512, 1024)
    )
    assert difference(small, large.reduce(2)) < 2


@pytest.mark.parametrize("change", [{"strength": 0.5}, {"backdrop": "original"}])
def test_settings_that_show_the_photos_own_body_are_refused(artist, portrait, change):
    with pytest.raises(IpganError, match="would not cover"):
        artist.draw(portrait, body="wave", **change)


def test_at_no_strength_the_photo_is_warped_in_the_figures_framing(artist, portrait):
    plain, drawn = (artist.draw(portrait, body="wave", strength=s) for s in (0, 1))
    assert np.array_equal(plain.handles, drawn.handles)


def test_weights_that_draw_no_body_say_so(portrait):
    kind = PRESETS["warpgan"]
    with pytest.raises(IpganError, match="cannot draw a body"):
        Caricaturist(kind(kind.config_type())).draw(portrait, body="wave")


@pytest.mark.parametrize(
    "change", [{"body": "../parts/fist"}, {"body": None}, {"build": "tall"}, {"clothes": "nice"}]
)
def test_a_bad_value_is_named(change):
    with pytest.raises(IpganError, match=f"^{next(iter(change))} must be"):
        Settings(**change)


def test_flags_and_saved_settings_draw_what_the_library_draws(artist, portrait, tmp_path):
    picture, saved = tmp_path / "me.png", tmp_path / "me.json"
    flags = f"--body Chef --clothes teal --build broad --save-settings {saved}".split()
    assert main(["draw", str(bundled.EXAMPLES[0]), "-o", str(picture), *flags]) == 0
    assert json.loads(saved.read_text())["clothes"] == "#008080"
    settings, _ = export.load_settings(saved)
    assert settings == Settings(body="chef", clothes="teal", build="broad")
    assert Image.open(picture).tobytes() == artist.draw(portrait, settings).image.tobytes()
