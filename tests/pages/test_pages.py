import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ipgan import IpganError, Settings, bundled
from ipgan.batch import render
from ipgan.layouts.output import Output
from ipgan.pages import Page, draw_page

POINTS = {
    "square": (576, 576),
    "4x6": (288, 432),
    "5x7": (360, 504),
    "a4": (595.28, 841.89),
    "letter": (612, 792),
    "a3": (841.89, 1190.55),
}


def media_box(pdf):
    return [float(n) for n in re.search(rb"/MediaBox \[ ?0 0 (\S+) ([\d.]+)", pdf).groups()]


@pytest.mark.parametrize("name", POINTS)
def test_each_page_has_its_true_size_either_way_up(name):
    ((width, height),) = Page(name, "portrait").sizes
    assert (width * 72 / 300, height * 72 / 300) == pytest.approx(POINTS[name], abs=0.13)
    assert Page(name, "landscape").sizes == ((height, width),)


def test_files_have_the_true_size_and_margin(artist):
    def made(**choices):
        output = Output(page="4x6", **choices)
        return next(render(artist, bundled.EXAMPLES[2], Settings(backdrop="teal"), output))

    picture = Image.open(io.BytesIO(made(margin=10)))
    assert (picture.size, picture.info["dpi"]) == ((1200, 1800), pytest.approx((300, 300), abs=0.1))
    inked = picture.point(lambda level: 255 * (level < 250)).getbbox()
    assert inked == pytest.approx((118, 118, 1082, 1682), abs=2)
    pdf = made(format="pdf", orientation="landscape", dpi=60)
    assert media_box(pdf) == pytest.approx([432, 288], abs=0.01)
    assert b"Date" not in pdf and b"/Title" not in pdf
    bled = Image.open(io.BytesIO(made(format="jpeg", margin=0, dpi=60)))
    assert bled.getpixel((0, 0)) == pytest.approx((0, 128, 128), abs=3)


def test_a_print_is_drawn_at_its_own_resolution(portrait):
    settings = Settings(style="comic", backdrop="transparent")
    page = draw_page([(portrait, settings)], Page("5x7"))
    alpha = np.asarray(page.getchannel("A"), int)
    soft = ((alpha > 25) & (alpha < 230)).sum()
    solid = alpha > 127
    edge = (solid[1:] != solid[:-1]).sum() + (solid[:, 1:] != solid[:, :-1]).sum()
    assert soft / edge < 1  # An enlargement's edges are several pixels wide.


def test_avatars_share_an_eye_line_and_a_size(artist):
    eyes, sizes = [], []
    for photo, alpha in zip(bundled.EXAMPLES[2:6], (0, 1, 0.5, 1), strict=True):
        avatar = draw_page([(artist.prepare(photo), Settings(alpha=alpha))], Page("avatar"))
        assert [avatar.getpixel((n, n))[3] for n in (60, 90)] == [0, 255]
        five = np.array(artist.find_faces(avatar)[0].five) / 512
        eyes.append(five[:2].mean(0))
        sizes.append(np.sqrt(five.var(0).sum()))
    assert np.abs(np.array(eyes) - (0.5, 0.47)).max() < 0.02
    assert max(sizes) / min(sizes) < 1.3


def test_an_avatar_as_jpeg_has_white_corners(artist):
    output = Output(page="avatar", format="jpeg")
    picture = Image.open(io.BytesIO(next(render(artist, bundled.EXAMPLES[2], Settings(), output))))
    assert min(picture.getpixel((5, 5))) > 250


@pytest.mark.parametrize(
    ("choices", "says"),
    [
        ({"page": "a9"}, "page must be"),
        ({"page": "a4", "orientation": "up"}, "orientation must be"),
        ({"page": "a4", "margin": -1}, "margin must be"),
        ({"page": "a3", "dpi": 600}, "36 million"),
        ({"page": "a4", "dpi": 1}, "200 a side"),
        ({"page": "a4", "layout": "strip"}, "not strip"),
        ({"margin": 5}, "needs a page"),
    ],
)
def test_a_bad_page_is_refused(choices, says):
    with pytest.raises(IpganError, match=says):
        Output(**choices)


def test_the_documented_example_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "pages.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert media_box(Path("gift.pdf").read_bytes()) == [432, 288]


def test_a_photos_own_shoulders_fade_where_they_end(artist):
    settings = Settings(strength=0.5, backdrop="transparent", caption="I")
    people = [(artist.prepare(photo), settings) for photo in bundled.EXAMPLES[2:4]]
    page = draw_page(people, Page("a4", "landscape", dpi=60))
    alpha = np.asarray(page.getchannel("A"), float)[:, : page.width // 3]
    assert alpha[-40:].max() == 0
    assert (-np.diff(alpha.sum(1))).max() < 0.15 * alpha.sum(1).max()
