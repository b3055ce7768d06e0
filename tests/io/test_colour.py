"""Files made by the standards' own formulas and matrices must give back the photo they hold."""

import io
import struct

import numpy as np
import pillow_heif
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin
from skimage.color import deltaE_cie76, rgb2lab

from ipgan import IpganError, bundled
from ipgan.images import load_image
from ipgan.io import decoding

CLEAN = np.asarray(Image.open(bundled.EXAMPLES[0]))[60:188, 160:288]
UNIT = CLEAN / 255
LINEAR = np.where(UNIT <= 0.04045, UNIT / 12.92, ((UNIT + 0.055) / 1.055) ** 2.4)
# From linear sRGB: ITU-R BT.2087, and the published matrices of Display P3 and Adobe RGB.
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
TO_ADOBE = np.array([[0.7151, 0.2849, 0], [0, 1, 0], [0, 0.0412, 0.9588]])
# Linear sRGB to ProPhoto RGB, whose white is D50, by Bradford's adaptation.
TO_PROPHOTO = np.array(
    [[0.5293, 0.3301, 0.1406], [0.0984, 0.8735, 0.0281], [0.0169, 0.1177, 0.8655]]
)
PROPHOTO = (34570, 35850, 73470, 26530, 15960, 84040, 3660, 10)


def srgb(light):
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def pq(light):
    """SMPTE ST 2084, with white at 203 cd/m²."""
    power = (light @ TO_BT2020.T * 203 / 10_000) ** (2610 / 16384)
    return ((3424 + 77216 * power) / (4096 + 76544 * power)) ** (2523 / 32)


def hlg(light):
    """ITU-R BT.2100's inverse EOTF, for a display of 1000 cd/m²."""
    shown = light @ TO_BT2020.T * 203 / 1000 + 1e-12
    scene = shown * (shown @ [0.2627, 0.6780, 0.0593])[..., None] ** (-0.2 / 1.2)
    high = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)


CODED = {
    "pq": (9, 16, pq(LINEAR)),
    "hlg": (9, 18, hlg(LINEAR)),
    "bt2020": (9, 13, srgb(LINEAR @ TO_BT2020.T)),
    "display-p3": (12, 13, srgb(LINEAR @ TO_P3.T)),
    "gamma-2.8": (1, 5, LINEAR ** (1 / 2.8)),
}


def encoded(signal, format, **options):
    file = io.BytesIO()
    Image.fromarray((signal * 255 + 0.5).astype(np.uint8)).save(file, format, **options)
    return file.getvalue()


def png(signal, icc_profile=None, **chunks):
    info = PngImagePlugin.PngInfo()
    for kind, body in chunks.items():
        info.add(kind.encode(), body)
    return encoded(signal, "PNG", pnginfo=info, icc_profile=icc_profile)


def coded_png(primaries, curve, signal):
    return png(signal, cICP=bytes([primaries, curve, 0, 1]))


def coded_heic(primaries, curve, signal):
    file, deep = io.BytesIO(), (signal * 65535).astype(np.uint16)
    codes = {"color_primaries": primaries, "transfer_characteristics": curve}
    pillow_heif.encode(
        "RGB;16", deep.shape[1::-1], deep.tobytes(), file, quality=100, chroma=444, **codes
    )
    return file.getvalue()


def coded_avif(primaries, curve, signal):
    options = {"quality": 100, "subsampling": "4:4:4", "speed": 10}
    # Pillow's round trip through YUV shifts each channel by most of a level, which PQ magnifies.
    trial = np.asarray(Image.open(io.BytesIO(encoded(signal, "AVIF", **options)))) / 255
    data = encoded((signal - (trial - signal).mean((0, 1))).clip(0, 1), "AVIF", **options)
    at = data.index(b"colrnclx") + 8
    return data[:at] + struct.pack(">HH", primaries, curve) + data[at + 4 :]


def adobe_jpeg(signal, colour_space, index):
    exif = Image.Exif()
    exif[0x8769] = {0xA001: colour_space} | ({0xA005: {1: index}} if index else {})
    return encoded(signal, "JPEG", quality=100, subsampling=0, exif=exif.tobytes())


def error(data):
    """The mean CIE76 ΔE from the clean photo, with the codecs' rounding noise averaged out."""
    found, clean = (
        rgb2lab(image.reduce(4)) for image in (load_image(data), Image.fromarray(CLEAN))
    )
    return deltaE_cie76(found, clean).mean()


@pytest.mark.parametrize("name", CODED)
@pytest.mark.parametrize("container", [coded_png, coded_heic, coded_avif])
def test_colours_declared_by_code_are_converted(container, name):
    converted = error(container(*CODED[name]))
    assert converted < (2 if name in ("pq", "hlg") else 1)
    assert error(container(2, 2, CODED[name][2])) > 2 * converted


def test_a_narrow_range_is_widened():
    assert error(png((16 + 219 * UNIT) / 255, cICP=bytes([1, 13, 0, 0]))) < 0.5


def test_a_profile_that_declares_hdr_is_read_by_its_codes():
    table = struct.pack(">I4sII", 1, b"cicp", 144, 12)
    profile = bytes(128) + table + b"cicp\0\0\0\0" + bytes([9, 16, 0, 1])
    assert error(png(pq(LINEAR), profile)) < 1.5


@pytest.mark.parametrize("encode", [pq, hlg])
def test_hdr_highlights_keep_their_steps_and_hue_and_spare_the_mid_tones(encode, monkeypatch):
    skin = np.array([1, 0.6, 0.45])
    light = np.array([0.1, 0.5, 1, 1.5, 2.5, 4]).repeat(8)[:, None, None] * np.tile(skin, (8, 1))
    data = coded_png(9, 16 if encode is pq else 18, encode(light))
    whole = np.asarray(load_image(data))
    steps = whole[::8, 0].astype(int)
    assert np.abs(steps[:2] - 255 * srgb(light[:16:8, 0])).max() <= 3
    assert (np.diff(steps[:, 0]) > 3).all()
    assert np.abs(steps[-1] - 255 * srgb(skin)).max() <= 4
    monkeypatch.setattr(decoding, "_STRIP_PIXELS", 64)
    assert np.array_equal(load_image(data), whole)


@pytest.mark.parametrize("gamma", [1, 1 / 1.8, 1 / 2.6])
def test_png_gamma_is_applied(gamma):
    assert error(png(LINEAR**gamma, gAMA=struct.pack(">I", round(gamma * 1e5)))) < 1


def test_png_chromaticities_are_applied_with_their_white():
    chunks = {"gAMA": struct.pack(">I", 55556), "cHRM": struct.pack(">8I", *PROPHOTO)}
    assert error(png((LINEAR @ TO_PROPHOTO.T) ** (1 / 1.8), **chunks)) < 1


@pytest.mark.parametrize(
    "chunks",
    [
        {"gAMA": struct.pack(">I", 45455)},
        {"gAMA": bytes(4), "cHRM": bytes(32)},
        {"sRGB": b"\0", "gAMA": struct.pack(">I", 100_000), "cHRM": struct.pack(">8I", *PROPHOTO)},
        {"cICP": bytes([1, 13, 0, 1]), "gAMA": struct.pack(">I", 100_000)},
        {"cICP": bytes([2, 1, 0, 1])},
    ],
)
def test_a_png_that_means_srgb_is_untouched(chunks):
    assert np.array_equal(load_image(png(UNIT, **chunks)), CLEAN)


@pytest.mark.filterwarnings("error")
@given(st.lists(st.integers(0, 110_000), min_size=9, max_size=9))
def test_any_gamma_and_chromaticities_keep_black_and_white(numbers):
    chunks = {"gAMA": struct.pack(">I", numbers[0]), "cHRM": struct.pack(">8I", *numbers[1:])}
    image = load_image(png(np.array([[0.0, 1.0]]), **chunks))
    assert np.asarray(image).tolist() == [[[0, 0, 0], [255, 255, 255]]]


@pytest.mark.parametrize(("colour_space", "index"), [(0xFFFF, "R03"), (2, None)])
def test_adobe_rgb_marked_in_exif_alone_is_converted(colour_space, index):
    assert error(adobe_jpeg((LINEAR @ TO_ADOBE.T) ** (256 / 563), colour_space, index)) < 1


@pytest.mark.parametrize(("colour_space", "index"), [(1, "R03"), (0xFFFF, "R98"), (0xFFFF, None)])
def test_other_exif_counts_as_srgb(colour_space, index):
    assert error(adobe_jpeg(UNIT, colour_space, index)) < 1


def test_a_curve_that_is_not_read_is_named():
    with pytest.raises(IpganError, match="logarithmic"):
        load_image(coded_png(1, 9, UNIT))


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("photometric", ["miniswhite", "minisblack"])
@pytest.mark.parametrize(
    ("dtype", "most"), [("u1", 255), ("<u2", 65535), (">u2", 65535), ("f4", 1)]
)
def test_a_grey_tiff_is_never_a_negative(dtype, most, photometric, compression):
    grey, file = CLEAN[..., 1], io.BytesIO()
    stored = (255 - grey if photometric == "miniswhite" else grey) * (most / 255)
    tifffile.imwrite(file, stored.astype(dtype), photometric=photometric, compression=compression)
    assert np.array_equal(load_image(file.getvalue()).getchannel("G"), grey)


def test_a_twelve_bit_tiff_is_not_dark():
    file = io.BytesIO()
    tifffile.imwrite(file, np.array([[0xFF, 0xF8, 0x00]], np.uint8))  # 4095 and 2048, packed.
    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        tiff.pages[0].tags["ImageWidth"].overwrite(2)
        tiff.pages[0].tags["BitsPerSample"].overwrite(12)
    assert np.asarray(load_image(file.getvalue()))[0, :, 0].tolist() == [255, 128]
