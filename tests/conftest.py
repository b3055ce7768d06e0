import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from ipgan import bundled

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def artist():
    from ipgan import Caricaturist

    return Caricaturist.load(device="cpu")


@pytest.fixture(scope="session")
def portrait(artist):
    return artist.prepare(bundled.EXAMPLES[0])


@pytest.fixture(scope="session")
def group():
    """A 900 × 400 photo of two people. The one on the right, Hopper, has the larger face."""
    astronaut, hopper = (Image.open(path) for path in bundled.EXAMPLES[:2])
    photo = Image.new("RGB", (900, 400), (120, 130, 140))
    photo.paste(astronaut.crop((60, 0, 400, 340)), (40, 60))
    photo.paste(hopper.resize((341, 400), Image.Resampling.LANCZOS), (520, 0))
    return photo


@pytest.fixture(scope="session")
def difference():
    """The mean absolute difference of two pictures of one size, in levels out of 255."""

    def measure(a, b):
        assert a.size == b.size
        return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()

    return measure
