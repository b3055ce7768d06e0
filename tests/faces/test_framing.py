from pathlib import Path

import pytest
from PIL import Image

from ipgan import bundled
from ipgan.cli import main
from ipgan.faces import Face, subject


def face(x, y, size):
    return Face((x - size / 2, y - size / 2, x + size / 2, y + size / 2), (), 1.0)


@pytest.mark.parametrize(
    ("faces", "wanted"),
    [
        pytest.param([], 0, id="nobody"),
        pytest.param([(900, 300, 190), (500, 300, 150)], 0, id="the largest is whole"),
        pytest.param([(30, 300, 250), (500, 300, 150)], 1, id="cut by the left edge"),
        pytest.param([(950, 300, 250), (500, 300, 150)], 1, id="cut by the right edge"),
        pytest.param([(500, 40, 250), (500, 350, 150)], 1, id="cut by the top"),
        pytest.param([(500, 560, 250), (500, 250, 150)], 1, id="cut by the bottom"),
        pytest.param([(30, 300, 250), (900, 300, 240), (500, 300, 150)], 2, id="two are cut"),
        pytest.param([(450, 300, 650), (880, 300, 230)], 0, id="a close-up with an onlooker"),
        pytest.param([(330, 300, 640), (880, 300, 230)], 0, id="the onlooker is further out"),
        pytest.param([(150, 300, 400), (500, 300, 60)], 0, id="a selfie with a passer-by"),
    ],
)
def test_the_subject_is_the_largest_face_that_the_photo_is_of(faces, wanted):
    assert subject([face(*place) for place in faces], (1000, 600)) == wanted


@pytest.fixture(scope="module")
def crowded():
    """The astronaut in the middle, and Hopper, larger, cut off by the right edge."""
    astronaut, hopper = (Image.open(path) for path in bundled.EXAMPLES[:2])
    photo = Image.new("RGB", (700, 480), (120, 130, 140))
    photo.paste(astronaut.crop((60, 0, 400, 340)), (150, 100))
    photo.paste(hopper.crop((130, 0, 512, 480)), (490, 0))
    return photo


def test_the_subject_is_drawn_by_default_and_numbers_keep_their_meaning(artist, crowded):
    cut_off, whole = artist.find_faces(crowded)
    assert cut_off.size > whole.size and cut_off.box[2] > crowded.width
    assert artist.prepare(crowded).face == whole
    assert artist.prepare(crowded, 0).face.box[0] > 490
    assert artist.draw(crowded, size=64).portrait.face == whole


def test_the_command_and_its_saved_settings_draw_the_subject(crowded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    crowded.save("us.png")

    def drawn(flags):
        assert main(f"draw us.png -o a.png --overwrite --size 64 {flags}".split()) == 0
        return Path("a.png").read_bytes()

    default = drawn("--save-settings s.json")
    assert default == drawn("--settings s.json") == drawn("--face 1") != drawn("--face 0")
