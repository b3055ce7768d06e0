"""The notation of a body's file, against geometry worked out by hand."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from ipgan import IpganError, bundled
from ipgan.nets.figures import box_of
from ipgan.nets.studio.bodies import shapes
from ipgan.nets.studio.bodies.builds import BUILDS, Build
from ipgan.nets.studio.bodies.files import load_body
from ipgan.settings import AUTO, BODIES
from ipgan.settings import BUILDS as BUILD_NAMES
from ipgan.vector.curves import area

DOCS = (Path(__file__).parents[4] / "docs" / "bodies.md").read_text("utf-8")
SQUARE = 'shapes = "0,0! 10,0! 10,10! 0,10!"'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(bundled.BODIES / "parts", tmp_path / "parts")
    monkeypatch.setattr(bundled, "BODIES", tmp_path)
    return tmp_path


@pytest.fixture
def read(folder):
    def pieces(*entries, build=BUILDS["average"], top="", looks_left=False):
        text = "".join(f"[[piece]]\n{entry}\n" for entry in entries)
        (folder / "mine.toml").write_text(f'floor = "-9,99 9,99"\n{top}\n{text}')
        return load_body.__wrapped__("mine", build, looks_left).pieces

    return pieces


def box(piece):
    return box_of(np.concatenate(piece.loops))


def test_a_curve_is_straight_between_corners_and_round_without():
    assert area(shapes.loop("0,0! 30,0! 30,20! 0,20!")) == pytest.approx(600)
    ring = shapes.loop("20,0 14.14,14.14 0,20 -14.14,14.14 -20,0 -14.14,-14.14 0,-20 14.14,-14.14")
    assert np.abs(ring) == pytest.approx(20, abs=0.05)


def test_a_tube_is_as_wide_as_its_joints(read):
    (tube,) = read('tubes = "0,0,10 40,0,10"')
    assert area(tube.loops[0]) == pytest.approx(400 + 25 * np.pi, rel=0.02)


def test_outlines_merge_unless_they_are_apart(read):
    two = 'shapes = "0,0! 20,0! 20,20! 0,20!; 10,30! 30,30! 30,10! 10,10!"'
    (merged,) = read(two)
    assert [area(loop) for loop in merged.loops] == pytest.approx([700], rel=0.01)
    assert len(read(two + "\napart = true")) == 2


def test_a_hole_stays_open(read):
    (frame,) = read('tubes = "0,0,4 30,0,4! 30,30,4! 0,30,4! 0,0,4"')
    assert min(map(area, frame.loops)) == pytest.approx(-(26**2), rel=0.02)


def test_a_part_is_flipped_scaled_turned_and_put_in_place(folder, read):
    (folder / "parts" / "tile.toml").write_text(f'[[piece]]\npaint = "given-20"\n{SQUARE}')
    entry = 'parts = ["tile"]\npaint = "red"\nflip = true\nsize = [2, 1]\nturn = 90\nat = "50,5"'
    (tile,) = read(entry)
    assert box(tile) == pytest.approx((40, -15, 50, 5), abs=0.1)
    assert tile.paint == "red-20"


def test_a_build_stretches_pieces_and_only_moves_placed_parts(folder, read):
    (folder / "parts" / "tile.toml").write_text(f"[[piece]]\n{SQUARE}")
    drawn, placed = read(SQUARE, 'parts = ["tile"]\nat = "0,10"', build=Build(height=2))
    assert box(drawn) == pytest.approx((0, 0, 10, 20), abs=0.1)
    assert box(placed) == pytest.approx((0, 20, 10, 30), abs=0.1)


@pytest.mark.parametrize(("top", "left"), [("", 0), ("turns = true", -10)])
def test_only_a_body_that_turns_follows_its_head(read, top, left):
    assert box(read(SQUARE, top=top, looks_left=True)[0])[0] == pytest.approx(left, abs=0.1)


def test_a_joined_hand_shares_the_outline_of_the_arm_it_touches(read):
    arms = [f'paint = "skin"\nlimbs = "{x},30,8 {x},0,8"' for x in (0, 60)]
    near, far, hand = read(*arms, 'parts = ["open_hand"]\nat = "0,0"\njoins = true')
    assert len(near.loops) == 1
    assert box(near)[1] == pytest.approx(box(hand)[1], abs=0.3)
    assert box(far)[1] > -2


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('shapes = "0,0 1"', "needs 2 numbers"),
        ('shapes = "0,0 0,0 5,5"', "same point twice"),
        ('shape = "0,0 9,0 5,5"', "'shape' is not one of"),
        (SQUARE + '\npaint = "mauve"', "'mauve' is not a paint"),
        (SQUARE + '\nlayer = "top"', "layer must be"),
        ('paint = "red"', "needs parts"),
        ('parts = ["tail"]', "tail.toml"),
        ('parts = ["fist"]\njoins = true', "skin before it"),
        ("shapes = ", "line 4"),
    ],
)
def test_a_mistake_names_the_file_and_its_cause(read, entry, cause):
    with pytest.raises(IpganError, match=f"mine.toml.*{cause}"):
        read(entry)


def test_the_example_in_the_docs_is_a_body(folder):
    (folder / "mine.toml").write_text(re.search(r"```toml\n(.*?)```", DOCS, re.DOTALL)[1])
    body = load_body.__wrapped__("mine", Build())
    assert box_of(np.concatenate(body.loops("body")))[3] == pytest.approx(135, abs=5)


def test_the_docs_list_every_body_and_build():
    assert {*BODIES, *BUILD_NAMES} <= set(re.findall(r"`(\w+)`", DOCS))
    assert {AUTO, *BUILDS} == set(BUILD_NAMES)
