import pytest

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
        pytest.param([(150, 300, 400), (500, 300, 60)], 0, id="a selfie with a passer-by"),
    ],
)
def test_the_subject_is_the_largest_face_that_the_photo_is_of(faces, wanted):
    assert subject([face(*place) for place in faces], (1000, 600)) == wanted
