import os

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw

from ipgan import bundled
from ipgan.geometry.alignment import Alignment
from train.studio.mattes import Tracer

CROP = Alignment(200 + 200j, 128 + 0j)


def disc(radius, centre=(200, 200), size=400):
    image = Image.new("RGB", (size, size))
    ImageDraw.Draw(image).circle(centre, radius, "white")
    return image


def answering(radius):
    """A tracer whose network sees a disc of `radius` photo pixels in the middle of the crop."""
    tracer = Tracer.__new__(Tracer)
    rows, columns = np.indices((128, 128)) * 2 - 127
    tracer._trace = lambda *_: torch.tensor(radius - np.hypot(rows, columns)).float()
    return tracer


def test_the_traced_matte_lands_on_the_photo_and_leaves_the_rest_alone(difference):
    rough, wanted = disc(110), disc(100)
    for image in (rough, wanted):
        image.paste("white", (0, 0, 40, 40))
    assert difference(answering(100)(rough, rough, CROP), wanted) < 1.5 < difference(rough, wanted)


@pytest.mark.parametrize(
    ("rough", "radius"),
    [(disc(90), 30), (disc(90), 100), (Image.new("RGB", (400, 400)), 30)],
    ids=["a part", "with the wall", "no label"],
)
def test_a_trace_of_something_else_is_dropped(rough, radius):
    assert answering(radius)(rough, rough, CROP) == rough


@pytest.mark.skipif(
    not os.environ.get("IPGAN_BIG_DOWNLOADS"), reason="set IPGAN_BIG_DOWNLOADS=1 to fetch 160 MB"
)
def test_sam_trims_a_scrap_of_the_room(artist):
    portrait = artist.prepare(bundled.EXAMPLES[0])
    person = portrait.content["matte"][0, 0].numpy() > 0
    rough = Image.fromarray(person).convert("RGB").resize((512, 512))
    rough.paste("white", (60, 200, 170, 260))
    traced = Tracer()(portrait.thumbnail(512), rough, Alignment(256 + 256j, 256 + 0j))
    assert traced.getpixel((80, 230))[0] < 30
    assert traced.getpixel((256, 256))[0] > 225
