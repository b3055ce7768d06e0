import io
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageSequence
from scipy import ndimage

from ipgan import IpganError, Settings, bundled, export, sheets
from ipgan.animation import animate
from ipgan.io import files


@pytest.fixture(scope="module")
def result(artist, portrait):
    return artist.draw(portrait)


@pytest.mark.parametrize(
    ("name", "format"), [("a.png", "PNG"), ("a.JPG", "JPEG"), ("a.webp", "WEBP")]
)
def test_a_file_holds_the_picture_and_its_resolution_alone(
    result, tmp_path, difference, name, format
):
    image = result.image.copy()
    image.info = {"exif": b"Exif\0\0SECRET", "comment": b"SECRET", "icc_profile": b"SECRET"}
    path = export.save(image, tmp_path / name, dpi=300)
    read = Image.open(path)
    assert read.format == format
    assert difference(read, result.image) <= (0 if format == "PNG" else 3)
    assert b"SECRET" not in path.read_bytes()
    assert not {"exif", "comment", "icc_profile"} & set(read.info)
    if format == "WEBP":
        assert b'XResolution="300/1"' in read.info["xmp"]
    else:
        assert read.info["dpi"] == pytest.approx((300, 300), abs=0.01)


@pytest.mark.parametrize(
    ("mode", "size", "format", "dpi", "cause"),
    [
        ("RGBA", (8, 8), "jpeg", None, "transparent"),
        ("RGB", (8, 8), "bmp", None, "png or jpeg or webp"),
        ("RGB", (8, 8), "png", 0, "dpi"),
        ("RGB", (17_000, 1), "webp", None, "16383"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(mode, size, format, dpi, cause):
    with pytest.raises(IpganError, match=cause):
        export.encode(Image.new(mode, size), format, dpi)


def test_of_racing_writers_exactly_one_wins(tmp_path):
    def write(index):
        try:
            return files.write_bytes(tmp_path / "a", bytes([index]) * 100_000) and index
        except IpganError:
            return None

    with ThreadPoolExecutor(8) as pool:
        (winner,) = filter(None, pool.map(write, range(1, 9)))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [bytes([winner]) * 100_000]


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    files.write_bytes(tmp_path / "a", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(IpganError, match="no space left"):
        files.write_bytes(tmp_path / "a", b"new", overwrite=True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_sticker_has_a_white_border_all_round(artist, portrait, result):
    pixels = np.asarray(
        export.sticker(artist.draw(portrait, style="comic", backdrop="transparent"))
    )
    solid = pixels[..., 3] > 0
    assert not solid[[0, -1]].any() and not solid[:, [0, -1]].any()
    depth = ndimage.distance_transform_edt(solid)
    assert np.median(pixels[(depth > 3) & (depth < 8)], axis=0).tolist() == [255] * 4
    assert (pixels[(depth > 3) & (depth < 8), :3] > 240).mean() > 0.97
    assert pixels[depth > 30, :3].std() > 20
    with pytest.raises(IpganError, match="transparent"):
        export.sticker(result)


@pytest.mark.parametrize("format", ["gif", "webp"])
def test_an_animation_loops_from_photo_to_caricature(artist, portrait, difference, format):
    settings = Settings(size=128, style="comic", edits=[(3, 0.05, 0)])
    loop = Image.open(io.BytesIO(animate(artist, portrait, settings, format)))
    frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(loop)]
    photo = artist.draw(portrait, alpha=0, strength=0, size=128).image
    caricature = artist.draw(portrait, settings).image
    assert loop.info["loop"] == 0
    assert difference(frames[0], photo) < 7
    assert difference(frames[len(frames) // 2], caricature) < 7
    steps = [difference(a, b) for a, b in zip(frames, frames[1:] + frames[:1], strict=True)]
    assert max(steps) < difference(photo, caricature) / 3


def test_the_overlay_marks_where_points_landed(result):
    with ThreadPoolExecutor(3) as pool:
        overlays = list(pool.map(lambda _: result.overlay(), range(3)))
    assert len({overlay.tobytes() for overlay in overlays}) == 1
    pixels = np.asarray(overlays[0], int)
    assert pixels.shape == (512, 512, 3)
    yellow = ndimage.binary_dilation(np.abs(pixels - (255, 214, 10)).max(2) < 30, iterations=2)
    x, y = ((result.handles[np.abs(result.handles).max(1) < 0.98] + 1) * 256).astype(int).T
    assert yellow[y, x].mean() > 0.9
    assert yellow.mean() < 0.05


@pytest.mark.parametrize("size", [64, 333, 1001])
def test_the_overlay_fits_any_size_and_backdrop(artist, portrait, size):
    assert artist.draw(portrait, size=size, backdrop="transparent").overlay().size == (size, size)


def test_the_strip_runs_through_the_alphas(artist, portrait):
    strip = sheets.alpha_strip(artist, portrait, Settings(size=64))
    for index, alpha in enumerate(sheets.ALPHAS):
        cell = strip.crop((64 * index, 0, 64 * index + 64, 64))
        assert cell.tobytes() == artist.draw(portrait, size=64, alpha=alpha).image.tobytes()


@pytest.mark.parametrize("backdrop", ["#00ff00", "transparent"])
def test_an_animation_shows_the_backdrop_beyond_the_photo(artist, backdrop):
    tight = Image.open(bundled.EXAMPLES[3]).resize((512, 512)).crop((130, 0, 390, 512))
    settings = Settings(size=128, backdrop=backdrop)
    loop = Image.open(io.BytesIO(animate(artist, artist.prepare(tight), settings, "webp")))
    for frame in ImageSequence.Iterator(loop):
        edge = np.asarray(frame.convert("RGBA"), float)[20:60, [0, -1]]
        shown = edge[..., 3] if backdrop == "transparent" else edge - (0, 255, 0, 255)
        assert np.abs(shown).mean() < 5
