"""Times every feature through the library, API, browser and CLI, and prints Markdown tables."""

from __future__ import annotations

import argparse
import os
import platform
import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch

from ipgan.bundled import EXAMPLES

from . import commands, library, served
from .photos import Photos
from .serving import serve
from .timing import Timing, against, print_table

PARTS = ("library", "api", "browser", "cli", "memory")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--photo", type=Path, default=EXAMPLES[1], help="A portrait of one person")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"torch {torch.__version__} on {torch.get_num_threads()} threads"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        photos = Photos.make(arguments.photo, folder)
        if set(arguments.only) - {"cli", "memory"}:
            baseline = library.baseline("warpgan")
            timings = _timings(baseline, arguments.only, photos, folder)
            print_table(("Task", "ms", "Speed", "Target"), (against(t, baseline) for t in timings))
        if "cli" in arguments.only:
            print_table(
                ("CLI, from a cold start", "s", "Peak MB", "Note"), commands.measure(photos, folder)
            )
        if "memory" in arguments.only:
            print_table(
                ("The app, with 50 megapixels", "Peak MB", "Note"), served.memory(photos, folder)
            )


def _timings(baseline: Timing, parts: list[str], photos: Photos, folder: Path) -> Iterator[Timing]:
    yield baseline
    if "library" in parts:
        yield library.baseline("ipgan")
        yield from library.measure(photos)
    if "api" in parts or "browser" in parts:
        with serve() as app:
            if "api" in parts:
                yield from served.through_api(app.client(folder), photos)
            if "browser" in parts:
                yield from served.through_browser(app.url, photos)


if __name__ == "__main__":
    main()
