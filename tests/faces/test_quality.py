import pytest
from PIL import ImageEnhance, ImageFilter

from ipgan import bundled
from ipgan.faces.quality import BLURRED, CUT_OFF, SMALL
from ipgan.images import load_image


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda image: image, ()),
        (lambda image: ImageEnhance.Brightness(image).enhance(0.35), ()),
        (lambda image: image.resize((220, 220)), (SMALL,)),
        (lambda image: image.filter(ImageFilter.GaussianBlur(3)), (BLURRED,)),
        (lambda image: image.crop((0, 70, 512, 512)), (CUT_OFF,)),
    ],
    ids=["clean", "dim", "small", "blurred", "cut off"],
)
def test_each_fault_of_a_photo_is_named(artist, spoil, expected):
    assert artist.prepare(spoil(load_image(bundled.EXAMPLES[0]))).warnings == expected
