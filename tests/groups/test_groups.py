import itertools
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ipgan import IpganError, NoFaceError, Settings, bundled
from ipgan.compose.arrangement import arrange
from ipgan.compose.cutout import Box, Cutout
from ipgan.groups import Member, draw_group, gather
from ipgan.pages import Page, draw_page


@pytest.fixture(scope="module")
def portraits(artist):
    return [artist.prepare(photo) for photo in bundled.EXAMPLES[2:6]]


@pytest.fixture(scope="module")
@torch.inference_mode()
def cutouts(portraits):
    return {
        body: [Cutout.of(each, Settings(body=body, alpha=n)) for n, each in enumerate(portraits)]
        for body in ("bust", "cheer")
    }


def overlap(a, b):
    shared = a.within(b).size
    return min(shared.real, shared.imag) > 0.5


@settings(max_examples=150)
@given(
    st.sampled_from(["bust", "cheer"]),
    st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=1, max_size=12),
    st.sampled_from([(1000, 1000), (1500, 900), (1000, 1400)]),
)
def test_nothing_covers_a_face_or_leaves_the_stage(cutouts, body, people, size):
    figures = [
        replace(cutouts[body][who], settings=Settings(bubble="Hi" * says)) for who, says in people
    ]
    stage = Box(0, 0, *size)
    found = arrange(figures, stage, size[1] + 150, named=True)
    pairs = list(zip(figures, found.places, strict=True))
    heads = [figure.head.placed(place.eyes, found.scale) for figure, place in pairs]
    faces = [Box(-0.45, -0.5, 0.45, f.chin).placed(p.eyes, found.scale) for f, p in pairs]
    bubbles = [place.bubble for figure, place in pairs if figure.settings.bubble]
    labels = bubbles + [place.name for place in found.places]
    assert not any(overlap(a, b) for a, b in itertools.combinations(heads, 2))
    assert not any(overlap(a, b) for a, b in itertools.combinations(bubbles, 2))
    assert not any(overlap(a, b) for a, b in itertools.product(faces, labels))
    for box in heads + bubbles:
        assert box.within(stage) == pytest.approx(box, abs=0.5)


@pytest.mark.parametrize(("count", "body"), [(3, "bust"), (12, "bust"), (4, "wave")])
def test_every_face_is_found_again_at_one_size(artist, portraits, count, body):
    people = [(portraits[n % 4], Settings(body=body, name=f"No. {n}")) for n in range(count)]
    faces = artist.find_faces(draw_page(people, Page("a4", dpi=110)))
    assert len(faces) == count
    sizes = [np.sqrt(np.prod(np.subtract(face.box[2:], face.box[:2]))) for face in faces]
    assert max(sizes) / min(sizes) < 1.3


def test_people_come_from_left_to_right_with_their_own_settings(artist, group):
    shared = Settings(alpha=1.5, bubble="Hello", edits=[(3, 0.1, 0)])
    sitters = gather(artist, [group, bundled.EXAMPLES[2]], shared)
    assert [(each.photo, each.face) for each in sitters] == [(0, 1), (0, 0), (1, 0)]
    assert [each.settings for each in sitters] == [shared, *[Settings(alpha=1.5)] * 2]
    members = [Member(1, own={"name": "Zoë"}), Member(0, 1, {"alpha": 0})]
    sitters = gather(artist, [group, bundled.EXAMPLES[2]], members=members)
    assert [(each.photo, each.face, each.settings) for each in sitters] == [
        (1, 0, Settings(name="Zoë")),
        (0, 1, Settings(alpha=0)),
    ]


def test_each_person_is_drawn_with_their_own_settings(portraits):
    def red_columns(colours):
        people = [
            (p, Settings(clothes=c, backdrop="white"))
            for p, c in zip(portraits, colours, strict=False)
        ]
        pixels = np.asarray(draw_page(people), int)
        red = pixels[..., 0] - pixels[..., 1:].max(2) > 170
        return np.nonzero(red)[1].mean() / pixels.shape[1]

    assert red_columns(["red", "blue"]) < 0.4 < 0.6 < red_columns(["blue", "red"])


def test_a_bust_among_whole_figures_stands_too(portraits):
    def drawn(body):
        return draw_page(
            [(portraits[0], Settings(body=body)), (portraits[1], Settings(body="cheer"))]
        )

    assert drawn("bust") == drawn("wave")


def test_what_cannot_be_drawn_is_named(artist, group):
    with pytest.raises(IpganError, match=r"1 to 12 people, and this one has 13\b"):
        gather(artist, [group, group], members=[Member()] * 11)
    with pytest.raises(IpganError, match="at least 13"):
        gather(artist, ["never opened"] * 13)
    with pytest.raises(NoFaceError, match="Photo 1: No face"):
        gather(artist, [group, Image.new("RGB", (64, 64))])
    with pytest.raises(IpganError, match="no face 2"):
        gather(artist, [group], members=[Member(0, 2)])
    with pytest.raises(IpganError, match="not 'style'"):
        gather(artist, [group], members=[Member(own={"style": "oil"})])
    with pytest.raises(IpganError, match="one backdrop"):
        draw_group(gather(artist, [group], Settings(backdrop="original")))
