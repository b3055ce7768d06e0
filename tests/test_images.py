import io
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from ipgan import IpganError, bundled, images, limits
from ipgan.images import load_image, open_photo, reference_image, to_image, to_tensor
from ipgan.io import decoding

pillow_heif.register_heif_opener()

CLEAN = Image.fromarray(np.asarray(Image.open(bundled.EXAMPLES[0]))[20:260, 120:320])
QUALITY = {
    "JPEG": {"quality": 98, "subsampling": 0},
    "HEIF": {"quality": 95, "chroma": 444},
    "WEBP": {"lossless": True},
    "AVIF": {"quality": 98, "speed": 10, "subsampling": "4:4:4"},
}
FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF"]
# Linear RGB to XYZ under D50, for the sRGB and Display P3 primaries.
SRGB = [[0.4361, 0.3851, 0.1431], [0.2225, 0.7169, 0.0606], [0.0139, 0.0971, 0.7141]]
P3 = [[0.5151, 0.2920, 0.1571], [0.2412, 0.6922, 0.0666], [-0.0011, 0.0419, 0.7841]]


def saved(image, format, **options):
    file = io.BytesIO()
    image.copy().save(file, format, **QUALITY.get(format, {}), **options)
    return file.getvalue()


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags.tobytes()


def png(width, height, depth, colour_type, rows):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    )


def icc_profile(primaries, gamma):
    def xyz(values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(v * 65536) for v in values))

    curve = b"curv\0\0\0\0" + struct.pack(">IHH", 1, round(gamma * 256), 0)
    tags = {b"wtpt": xyz((0.9642, 1, 0.8249))}
    for letter, column in zip((b"r", b"g", b"b"), np.transpose(primaries), strict=True):
        tags |= {letter + b"XYZ": xyz(column), letter + b"TRC": curve}
    table, body, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, data in tags.items():
        table += name + struct.pack(">II", start + len(body), len(data))
        body += data
    header = struct.pack(">I4xI", start + len(body), 0x02100000) + b"mntrRGB XYZ " + bytes(12)
    header = (header + b"acsp").ljust(68, b"\0") + tags[b"wtpt"][8:]
    return header.ljust(128, b"\0") + table + body


FILES = {format: saved(CLEAN, format) for format in FORMATS}


@pytest.mark.parametrize("format", FORMATS)
def test_content_decides_the_format(format, tmp_path, difference):
    path = tmp_path / "Zoë 写真.JPG"
    path.write_bytes(FILES[format])
    image = load_image(path)
    assert difference(image, CLEAN) < (4 if format == "GIF" else 1.6)
    assert image.mode == "RGB"


@pytest.mark.parametrize(
    ("mode", "format", "options"),
    [
        ("RGB", "JPEG", {"progressive": True}),
        ("CMYK", "JPEG", {}),
        ("CMYK", "TIFF", {"compression": "tiff_lzw"}),
        ("RGB", "MPO", {"save_all": True, "append_images": [CLEAN.rotate(90)], "quality": 98}),
        ("RGB", "PNG", {"save_all": True, "append_images": [CLEAN.rotate(90)]}),
        ("RGBA", "PNG", {}),
        ("RGB", "JPEG", {"icc_profile": b"not a profile"}),
        ("RGB", "PNG", {"exif": b"Exif\0\0not exif"}),
    ],
)
def test_unusual_files_give_the_clean_photo(mode, format, options, difference):
    assert difference(load_image(saved(CLEAN.convert(mode), format, **options)), CLEAN) < 2.5


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
def test_every_orientation_is_applied_once(format, orientation, difference):
    pixels = np.asarray(CLEAN)[:96, :64]
    across = pixels.swapaxes(0, 1)
    stored = [pixels, pixels[:, ::-1], pixels[::-1, ::-1], pixels[::-1]]
    stored += [across, across[::-1], across[::-1, ::-1], across[:, ::-1]]
    photo = open_photo(
        saved(Image.fromarray(stored[orientation - 1]), format, exif=exif(orientation))
    )
    assert photo.size == (64, 96)
    assert difference(photo.scaled(1), Image.fromarray(pixels)) < 2


def test_sixteen_bits_are_scaled_not_clipped():
    colour, grey = np.asarray(CLEAN), np.asarray(CLEAN.convert("L"))
    for pixels, colour_type in ((colour, 2), (grey, 0)):
        data = png(*CLEAN.size, 16, colour_type, (pixels.astype(int) * 257).astype(">u2"))
        assert np.array_equal(load_image(data), Image.fromarray(pixels).convert("RGB"))


@pytest.mark.parametrize(("mode", "format"), [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "GIF")])
def test_colours_under_transparency_stay_hidden(mode, format):
    image = CLEAN.convert(mode)
    image.putalpha(Image.fromarray((np.indices((240, 200))[1] > 99).astype(np.uint8) * 255))
    pixels = np.asarray(load_image(saved(image, format)))
    assert (pixels[:, :100] == 255).all()
    assert pixels[:, 100:].mean() < 200


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
def test_a_colour_profile_is_applied(format, difference):
    unit = np.asarray(CLEAN) / 255
    linear = np.where(unit <= 0.04045, unit / 12.92, ((unit + 0.055) / 1.055) ** 2.4)
    wide = (linear @ (np.linalg.inv(P3) @ SRGB).T).clip(0, 1) ** (1 / 1.8)
    stored = Image.fromarray((wide * 255 + 0.5).astype(np.uint8))
    assert difference(stored, CLEAN) > 8
    image = load_image(saved(stored, format, icc_profile=icc_profile(P3, 1.8)))
    assert difference(image, CLEAN) < 2
    assert not image.info


def test_a_large_jpeg_is_the_same_whatever_was_asked_first(difference):
    large = CLEAN.resize((4001, 2403))
    data = saved(large, "JPEG", exif=exif(6))
    scales = [1, 0.3, 0.25, 0.01, 0.1]
    one, other = open_photo(data), open_photo(data)
    with ThreadPoolExecutor(5) as pool:
        backwards = list(pool.map(other.scaled, scales[::-1]))[::-1]
    for scale, again in zip(scales, backwards, strict=True):
        image = one.scaled(scale)
        assert scale <= image.width / 2403 < 2.1 * scale
        assert image.tobytes() == again.tobytes()
        assert difference(image, large.rotate(-90, expand=True).resize(image.size)) < 9


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_a_huge_photo_is_read_in_strips_at_half_size(format, monkeypatch, difference):
    monkeypatch.setattr(images, "WORKING_PIXELS", 40_000)
    monkeypatch.setattr(decoding, "_STRIP_PIXELS", 7_000)
    photo = open_photo(FILES[format])
    assert photo.size == CLEAN.size
    assert difference(photo.scaled(1), CLEAN.reduce(2)) < 1.5


def test_a_200_megapixel_photo_opens():
    data = png(16320, 12240, 1, 0, np.zeros((12240, 2040), np.uint8))
    assert open_photo(data).size == (16320, 12240)


def test_images_and_arrays_are_copied_and_agree():
    pixels = np.array(CLEAN)
    turned = Image.open(io.BytesIO(saved(CLEAN.rotate(90, expand=True), "PNG", exif=exif(6))))
    sources = [CLEAN.copy(), pixels, pixels / 255, pixels.astype(np.uint16) * 257, turned]
    photos = [open_photo(source) for source in sources]
    sources[0].paste("red", (0, 0, 50, 50))
    pixels[:] = 0
    assert all(photo.scaled(1).tobytes() == CLEAN.tobytes() for photo in photos)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"Dear diary", "not a JPEG"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n", "not a JPEG"),
        (b"\0\0\0\x14ftypqt  \0\0\0\0qt  ", "not a JPEG"),
        ("no such photo.jpg", "no such file"),
        ("a\0b", "cannot be read"),
        (bundled.ASSETS, "cannot be read"),
        (None, "not NoneType"),
        (np.zeros((0, 4, 3), np.uint8), "no pixels"),
        (np.zeros((3, 8, 8), np.uint8), "H, W, 3"),
        (np.full((8, 8, 3), np.nan), "from 0 to 1"),
        (np.full((8, 8, 3), 200.0), "from 0 to 1"),
        (png(20_000, 20_000, 8, 2, []), "256 megapixels.*20000 × 20000"),
        (png(70_000, 1, 8, 2, []), "65535 pixels a side"),
        (saved(CLEAN, "TIFF", tiffinfo={254: 1}), "raw file"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\0" not in value else "",
)
def test_a_refusal_names_the_cause(source, cause):
    with pytest.raises(IpganError, match=cause):
        open_photo(source)


@pytest.mark.parametrize("format", ["WEBP", "AVIF"])
def test_the_hungriest_codecs_have_a_lower_limit(format, monkeypatch):
    monkeypatch.setattr(decoding, "WORKING_PIXELS", 40_000)
    with pytest.raises(IpganError, match="limit for WebP and AVIF"):
        open_photo(FILES[format])


def test_an_oversized_file_is_refused(tmp_path):
    path = tmp_path / "big.jpg"
    with path.open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(IpganError, match="256 MB"):
        open_photo(path)


@given(st.sampled_from(FORMATS), st.floats(0.005, 0.97))
def test_a_cut_off_file_is_never_half_drawn(format, share):
    data = FILES[format]
    with pytest.raises(IpganError, match="cut off"):
        open_photo(data[: int(len(data) * share)])


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=300)
@given(
    st.sampled_from(FORMATS), st.dictionaries(st.integers(0, 400), st.integers(0, 255), max_size=6)
)
def test_a_corrupt_file_gives_a_picture_or_a_sentence(format, changes):
    data = bytearray(FILES[format])
    for place, value in changes.items():
        data[place] = value
    try:
        assert open_photo(data).scaled(0.1).mode == "RGB"
    except IpganError as error:
        assert str(error).endswith(".")


@given(st.integers(1, 2500), st.integers(1, 60), st.floats(0, 2))
def test_scaled_is_never_smaller_than_asked(width, height, scale):
    image = open_photo(Image.new("L", (width, height))).scaled(scale)
    assert min(scale, 1) * width <= image.width + 1e-6 <= width + 1e-6


def test_a_reference_image_is_its_own_reference():
    once = reference_image(saved(CLEAN.resize((3000, 2000)), "JPEG"))
    assert once.size == (768, 512)
    assert reference_image(saved(once, "PNG")).tobytes() == once.tobytes()


def test_tensors_round_trip_in_either_layout():
    ramp = ImageOps.colorize(Image.linear_gradient("L"), "blue", "yellow")
    tensor = to_tensor(ramp)
    assert (tensor.shape, tensor.min(), tensor.max()) == ((1, 3, 256, 256), -1, 1)
    assert to_image(tensor[0]).tobytes() == ramp.tobytes()
    assert to_image(tensor[0].contiguous()).tobytes() == ramp.tobytes()
