"""The baselines, and each feature of the library, in one warm process."""

from __future__ import annotations

from collections.abc import Iterator

import torch

from ipgan import Caricaturist, export, sheets
from ipgan.animation import animate
from ipgan.groups import draw_group, gather
from ipgan.nets import PRESETS
from ipgan.pages import Page
from ipgan.scene import draw_scene
from ipgan.settings import Settings
from ipgan.stickers import draw_stickers, zipped

from .photos import Photos
from .timing import Timing, timed


@torch.inference_mode()
def baseline(preset: str) -> Timing:
    """A paper's encoder and decoder at 256 px. Untrained weights take as long as trained ones."""
    kind = PRESETS[preset]
    model = kind(kind.config_type()).eval()  # type: ignore[call-arg]
    photo, code = torch.rand(1, 3, 256, 256) * 2 - 1, model.style_code(0)
    return timed(
        f"`{preset}` encoder and decoder", lambda _: model.decode(model.encode(photo), code)
    )


def measure(photos: Photos) -> Iterator[Timing]:
    artist = Caricaturist.load(device="cpu")
    portrait, draw, styles = artist.prepare(photos.small), artist.draw, artist.styles

    def style(n: int) -> str:
        return styles[n % len(styles)]

    def varied(n: int) -> Settings:
        return Settings(alpha=1 + n / 50)

    yield timed("1024 px JPEG to picture", lambda _: draw(photos.small), 5)
    yield timed("12-megapixel JPEG to picture", lambda _: draw(photos.large), 3)
    yield timed("New style", lambda n: draw(portrait, style=style(n)), 20)
    yield timed("New α", lambda n: draw(portrait, varied(n)), 40)
    # A body may add half to the time of a redraw.
    yield timed("New α, with a body", lambda n: draw(portrait, varied(n), body="suit"), 33)
    yield timed("New clothes", lambda n: draw(portrait, body="suit", clothes=f"#0000{n:02x}"))
    yield timed("Dragged point", lambda n: draw(portrait, edits=[(4, n / 300, 0)]), 40)
    yield timed(
        "Gallery of eight styles",
        lambda n: [draw(portrait, style=style(8 * n + i)) for i in range(8)],
        3,
    )
    yield timed(
        "2048 px export, as PNG",
        lambda n: export.encode(draw(portrait, varied(n), size=2048).image),
        0.5,
    )
    yield timed("New α, from 2 to 3", lambda n: draw(portrait, alpha=2 + n / 25))
    yield timed("New warp noise", lambda n: draw(portrait, noise=0.5, noise_seed=n))
    yield timed("New feature setting", lambda n: draw(portrait, nose=n / 30))
    yield timed("Reference style", lambda _: draw(portrait, style=photos.few))
    yield timed("New α, with the overlay", lambda n: draw(portrait, varied(n)).overlay())
    yield timed(
        "Sticker", lambda n: export.sticker(draw(portrait, varied(n), backdrop="transparent"))
    )
    yield timed("Sticker pack", lambda n: zipped(draw_stickers(portrait, varied(n))))
    yield timed("New α, with a caption", lambda n: draw(portrait, varied(n), caption="Thank you"))
    yield timed("α strip", lambda _: sheets.alpha_strip(artist, portrait, Settings()))
    yield timed("Animation, as GIF", lambda n: animate(artist, portrait, varied(n)))
    yield timed("Every face in 12 megapixels", lambda _: artist.find_faces(photos.large))
    yield timed("Whole photo, three faces", lambda _: draw_scene(artist, photos.few))

    def group_page(n: int) -> bytes:
        settings = varied(n).updated({"body": "wave", "caption": "Happy birthday"})
        sitters = gather(artist, [photos.few, photos.small], settings)
        return export.encode(draw_group(sitters, Page("a4")), "pdf")

    yield timed("A4 page of four people, from photos to PDF", group_page, 0.1)
