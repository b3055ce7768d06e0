import io
import itertools
import zipfile

import numpy as np
import pytest
from PIL import Image

from ipgan import Settings, bundled
from ipgan.batch import render
from ipgan.layouts.output import Output
from ipgan.stickers import small_webp
from ipgan.stickers.expressions import expressed


def test_a_pack_is_what_chat_apps_take(artist, difference):
    settings = Settings(style="engraving", caption="Grüezi", size=64, backdrop="red")
    data = next(render(artist, bundled.EXAMPLES[2], settings, Output("stickers")))
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert len(archive.namelist()) == 11 and archive.namelist()[0] == "01-own.webp"
    assert max(file.file_size for file in archive.infolist()) < 100_000
    stickers = [Image.open(archive.open(name)) for name in archive.namelist()]
    for sticker in stickers:
        assert (sticker.format, sticker.mode, sticker.size) == ("WEBP", "RGBA", (512, 512))
        left, top, right, bottom = sticker.getchannel("A").getbbox()
        assert min(left, top) > 0 and max(right, bottom) < 512 and bottom - top > 400
    figures = [sticker.crop((0, 0, 512, 360)) for sticker in stickers]
    assert min(difference(a, b) for a, b in itertools.combinations(figures, 2)) > 1


def test_a_busy_picture_still_fits():
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (512, 512, 3), np.uint8))
    noise.save(file := io.BytesIO(), "webp", quality=90)
    assert len(small_webp(noise)) < 100_000 < file.tell()


@pytest.mark.parametrize("photo", bundled.EXAMPLES[3:6:2], ids=lambda path: path.stem)
def test_expressions_can_be_read_from_the_picture(artist, photo):
    portrait = artist.prepare(photo)

    def mouth(expression):
        """Its width and the droop of its corners, as read afresh from the picture."""
        edits = expressed(portrait, Settings(), expression)
        again = artist.prepare(artist.draw(portrait, edits=edits).image)
        marks = again.content["landmarks"][0].numpy()
        return marks[54, 0] - marks[48, 0], (marks[[48, 54], 1] - marks[[62, 66], 1]).mean()

    assert mouth("laugh")[0] > 1.2 * mouth("surprise")[0]
    assert mouth("sad")[1] > mouth("smile")[1] + 0.03
