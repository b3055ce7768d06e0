"""Redraws the pictures in the docs: `python scripts/gallery.py PORTRAITS`.

PORTRAITS is the folder of synthetic profile pictures that the model card credits to Faker.
"""

import sys
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path

from PIL import Image, ImageEnhance, ImageFilter

from ipgan import Caricaturist, bundled
from ipgan.settings import BODIES

IMAGES = Path(__file__).parents[1] / "docs" / "images"
_SITTERS = (8, 1, 13, 0, 44, 120, 5, 2, 75, 110, 60, 130, 21, 101, 140, 115, 125, 105)
"""The portrait for each of `BODIES`."""


def sheet(name: str, pictures: Iterable[Image.Image], columns: int, size: int) -> None:
    tiles = [picture.resize((size, size), Image.Resampling.LANCZOS) for picture in pictures]
    page = Image.new("RGB", (columns * size, len(tiles) // columns * size))
    for index, tile in enumerate(tiles):
        page.paste(tile, (index % columns * size, index // columns * size))
    page.save(IMAGES / f"{name}.jpg", quality=86)


def main(portraits: Path) -> None:
    artist = Caricaturist.load()
    draw, styles = artist.draw, artist.styles
    examples = {path.stem: path for path in bundled.EXAMPLES}
    first, second = (artist.prepare(examples[name]) for name in ("astronaut", "beard"))
    rows = (first, ("watercolor", "oil", "pencil")), (second, ("comic", "ink", "airbrush"))
    pairs = [[p.thumbnail(512), *(draw(p, style=s).image for s in names)] for p, names in rows]
    sheet("hero", (picture for row in pairs for picture in row), 4, 400)
    sheet("alpha", (draw(second, alpha=a).image for a in (0, 0.5, 1, 1.5, 2, 3)), 6, 280)
    sheet("noise", (draw(first, noise=1, noise_seed=n).image for n in range(6)), 6, 280)
    sheet("seeds", (draw(first, style=seed).image for seed in range(12)), 6, 280)

    photo = Image.open(examples["astronaut"])
    hard = [
        ImageEnhance.Brightness(photo).enhance(0.2),
        ImageEnhance.Brightness(photo).enhance(1.5),
        photo.filter(ImageFilter.GaussianBlur(2)),
        photo.reduce(3),
        photo.rotate(30, Image.Resampling.BICUBIC),
        photo.convert("L"),
        photo.crop((110, 52, 340, 282)),
    ]
    sheet("hard", [*hard, *(draw(image).image for image in hard)], 7, 240)

    people = sorted(portraits.iterdir())
    sheet("styles", (draw(people[10], style=style).image for style in styles), 3, 440)
    crowd = enumerate(people[::6][:24])
    sheet("people", (draw(path, style=styles[n % len(styles)]).image for n, path in crowd), 6, 320)
    cast = zip(BODIES, _SITTERS, cycle(("watercolor", "comic", "marker", "airbrush", "oil")))
    sheet("bodies", (draw(people[n], body=b, style=s).image for b, n, s in cast), 6, 340)
    failures = [
        draw(examples["hopper"]),
        draw(examples["scarf"]),
        draw(hard[0]),
        draw(photo.crop((150, 75, 300, 200))),
        draw(first, alpha=3),
    ]
    sheet("failures", (result.image for result in failures), 5, 300)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
