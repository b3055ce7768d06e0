import io
import re

import numpy as np
import pytest
from PIL import Image

from ipgan import IpganError, bundled
from ipgan.images import load_image, open_photo

PHOTO = Image.open(bundled.EXAMPLES[0])
KINDS = {
    "baseline": {},
    "optimised": {"optimize": True, "subsampling": 0},
    "progressive": {"progressive": True},
    "restarts": {"restart_marker_rows": 1},
    "progressive-restarts": {"progressive": True, "restart_marker_rows": 1},
}


def jpeg(image, **options):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=85, **options)
    return file.getvalue()


@pytest.fixture(
    params=[(kind, "RGB") for kind in KINDS] + [("baseline", "CMYK"), ("progressive", "L")]
)
def data(request):
    kind, mode = request.param
    # Like a thumbnail, the comment holds markers that are not the picture's own.
    return jpeg(PHOTO.convert(mode), comment=jpeg(PHOTO.resize((8, 8))), **KINDS[kind])


@pytest.mark.parametrize("ending", [b"", b"\xff", bytes(4096)], ids=["none", "half", "zeros"])
def test_a_missing_end_marker_changes_nothing(data, ending):
    assert load_image(data[:-2] + ending).tobytes() == load_image(data).tobytes()


@pytest.mark.parametrize("lost", [3, 10, 40])
def test_the_last_bytes_cost_only_the_last_blocks(data, lost):
    changed = (np.asarray(load_image(data[:-lost])) != np.asarray(load_image(data))).any(2)
    assert changed.mean() < 0.01 and not changed[:-20].any()


def test_lost_content_is_refused_wherever_the_cut_falls(data):
    end = int(0.96 * len(data))
    markers = [found.start() for found in re.finditer(rb"\xff[\xd0-\xd7\xda\xc4]", data[:end])]
    cuts = [*range(end, 0, -len(data) // 20), *markers[-12:], *(at + 2 for at in markers[-12:])]
    for cut in cuts:
        for padding in (b"", bytes(len(data) - cut)):
            with pytest.raises(IpganError, match="cut off"):
                open_photo(data[:cut] + padding)


def test_a_large_jpeg_is_mended_at_every_scale():
    data = jpeg(PHOTO.resize((4100, 2000)))
    photo, whole = open_photo(data[:-2]), open_photo(data)
    for scale in (0.1, 1):
        assert photo.scaled(scale).tobytes() == whole.scaled(scale).tobytes()
