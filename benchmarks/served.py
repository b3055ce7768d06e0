"""The running app, timed through `gradio_client` and in Chromium."""

from __future__ import annotations

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from gradio_client import Client, handle_file
from playwright.sync_api import sync_playwright

from .photos import Photos
from .serving import serve
from .timing import Timing, against_cap, timed

# Resolves in the frame that shows the next picture.
_WATCH = """() => { window.painted = new Promise((done) => document.querySelector("#stage .picture")
    .addEventListener("load", () => requestAnimationFrame(done), {once: true})); }"""
_SLIDE = """([name, value]) => {
    const slider = document.querySelector(`#${name} input[type=range]`);
    slider.value = value;
    slider.dispatchEvent(new Event("input", {bubbles: true}));
}"""
_PAINTED = """() => Promise.race([window.painted,
    new Promise((_, fail) => setTimeout(() => fail(new Error("No new picture came")), 30000))])"""


def _unseen(photo: Path) -> Path:
    """The app knows a file by its content, so one more byte after the picture makes it new."""
    with photo.open("ab") as file:
        file.write(b"\0")
    return photo


def through_api(client: Client, photos: Photos) -> Iterator[Timing]:
    small, large = photos.small, photos.large
    calls: list[tuple[str, str, Path | list[Path]]] = [
        ("/caricature", "1024 px JPEG", small),
        ("/caricature", "12-megapixel JPEG", large),
        ("/faces", "1024 px JPEG", small),
        ("/points", "1024 px JPEG", small),
        ("/styles", "every named style", small),
        ("/batch", "five photos", [small] * 5),
    ]

    def call(name: str, photo: Path | list[Path]) -> None:
        if isinstance(photo, list):
            client.predict([handle_file(_unseen(p)) for p in photo], api_name=name)
        else:
            client.predict(handle_file(_unseen(photo)), api_name=name)

    for name, what, photo in calls:
        yield timed(f"API `{name}`, {what}", lambda _: call(name, photo))  # noqa: B023
    client.close()


def memory(photos: Photos, folder: Path) -> Iterator[tuple[str, ...]]:
    """The peak resident size of a fresh app that draws the 50-megapixel photo once."""
    for task, settings in (
        ("512 px", {}),
        ("2048 px, on the original backdrop", {"size": 2048, "backdrop": "original"}),
        ("The whole photo", {"layout": "scene", "format": "jpeg"}),
    ):
        with serve() as app:
            client, process, peak = app.client(folder), psutil.Process(app.process.pid), 0
            job = client.submit(handle_file(photos.huge), **settings, api_name="/caricature")
            while not job.done():
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.002)
            job.result()
            client.close()
        yield task, f"{peak / 1e6:.0f}", against_cap(peak / 1e6)


def through_browser(url: str, photos: Photos) -> Iterator[Timing]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url)
        page.wait_for_selector("#stage [data-state=drawn]")

        def upload(photo: Path) -> None:
            page.evaluate(_WATCH)
            page.set_input_files("#photo input[type=file]", _unseen(photo))
            page.evaluate(_PAINTED)

        def slide(name: str, value: float) -> None:
            page.evaluate(
                f"(move) => {{ ({_WATCH})(); ({_SLIDE})(move); return ({_PAINTED})(); }}",
                [name, value],
            )

        # Uploads follow one another at once, so the last one's thumbnails may still be drawing.
        yield timed("Chromium, 12-megapixel upload to picture", lambda _: upload(photos.large))
        yield timed("Chromium, 1024 px upload to picture", lambda _: upload(photos.small))
        page.wait_for_timeout(2500)
        yield timed("Chromium, α slider to picture", lambda n: slide("alpha", 0.5 + n / 20), 6)
        yield timed(
            "Chromium, noise slider to picture", lambda n: slide("noise", (n % 19 + 1) / 20), 6
        )
