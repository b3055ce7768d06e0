import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ipgan import NoFaceError, Settings, bundled
from ipgan.geometry.lattice import lattice
from ipgan.geometry.spline import jacobians
from ipgan.scene import draw_scene, head_warp
from ipgan.scene.head_warp import HeadWarp

NOBODY = np.empty(0, complex)
PLACES = st.builds(complex, st.floats(-100, 100), st.floats(-100, 100))


@settings(max_examples=40)
@given(st.lists(st.tuples(PLACES, PLACES), min_size=1, max_size=12), st.lists(PLACES, max_size=6))
def test_no_head_warp_folds_or_moves_its_rim(moves, pinned):
    warp = HeadWarp.through(*np.array(moves).T, np.array(pinned, complex), 100)
    assert (jacobians((lattice() + warp.offsets)[None]) > 0).all()
    assert not warp.offsets[lattice().norm(dim=2) >= 1].any()


def test_a_head_warp_carries_points_and_spares_pins_across_tiles(monkeypatch, difference):
    points = 200 + 150j + 40 * np.array([1, 1j, -1, -1j])
    landed, pin = points + (points - points.mean()) * 0.4, 200 + 245j
    warp = HeadWarp.through(points, landed, np.array([pin]), 100)
    # Red and green hold x and y, so each pixel says where it came from.
    chart = np.stack([*np.indices((300, 400))[::-1] / 2, np.zeros((300, 400))], 2).astype(np.uint8)
    whole, tiled = Image.fromarray(chart), Image.fromarray(chart)
    warp.apply(whole)
    monkeypatch.setattr(head_warp, "_TILE", 37)
    warp.apply(tiled)
    assert difference(whole, tiled) < 0.01
    for start, end in zip([*points, pin], [*landed, pin], strict=True):
        red, green, _ = whole.getpixel((round(end.real), round(end.imag)))
        assert abs(2 * complex(red, green) - start) < 3


def test_nothing_asked_changes_nothing(artist, group):
    assert draw_scene(artist, group, Settings(alpha=0, strength=0)).tobytes() == group.tobytes()


@pytest.mark.parametrize("chosen", [Settings(strength=0), Settings(alpha=0, style="comic")])
def test_every_head_changes_and_the_far_background_does_not(artist, group, difference, chosen):
    photo = Image.new("RGB", (1500, 400), "olive")
    photo.paste(group)
    scene = draw_scene(artist, photo, chosen)
    for face in artist.find_faces(photo):
        assert difference(scene.crop(face.box), photo.crop(face.box)) > 5
    assert difference(*(image.crop((1200, 0, 1500, 400)) for image in (scene, photo))) == 0


def test_touching_heads_leave_no_seam(artist):
    head = Image.open(bundled.EXAMPLES[0]).crop((170, 0, 282, 300))
    photo = np.pad(np.tile(head, (1, 3, 1)), ((0, 0), (100, 100), (0, 0)))
    warps = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(HeadWarp, "apply", lambda self, _: warps.append(self))
        draw_scene(artist, photo, Settings(alpha=3, strength=0))
    assert len(warps) == 3
    ramp = Image.linear_gradient("L").rotate(90).resize(photo.shape[1::-1]).convert("RGB")
    before = np.asarray(ramp, int)
    for warp in warps:
        warp.apply(ramp)
    after = np.asarray(ramp, int)
    assert np.abs(after - before).max() > 5
    assert max(np.abs(np.diff(after, axis=axis)).max() for axis in (0, 1)) <= 6


def test_a_photo_with_nobody_is_refused(artist):
    with pytest.raises(NoFaceError):
        draw_scene(artist, Image.new("RGB", (80, 80)))


def test_a_head_warp_is_the_same_in_tiles_of_any_size(monkeypatch):
    noise = np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)
    points = 150 + 150j + 60 * np.exp(2j * np.pi * np.arange(8) / 8)
    lowered = head_warp.HeadWarp.through(points, points + 40j, np.empty(0, complex), 150)
    results = []
    for tile in (512, 16):
        monkeypatch.setattr(head_warp, "_TILE", tile)
        lowered.apply(canvas := Image.fromarray(noise).copy())
        results.append(np.asarray(canvas, int))
    assert np.abs(results[0] - results[1]).max() <= 1 < np.abs(results[0] - noise).mean()
