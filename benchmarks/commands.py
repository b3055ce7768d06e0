"""The CLI from a cold start: time, peak memory, and how both grow with the job."""

from __future__ import annotations

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .photos import Photos
from .timing import against_cap, timed

# A child's peak starts from its parent's, so a small process stands between.
_METER = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float

    @classmethod
    def of(cls, *arguments: object) -> Run:
        command = [
            sys.executable,
            "-c",
            _METER,
            sys.executable,
            "-m",
            "ipgan",
            *map(str, arguments),
        ]
        start = time.perf_counter()
        peak = int(subprocess.check_output(command))
        return cls(
            time.perf_counter() - start, peak * (1 if sys.platform == "darwin" else 1024) / 1e6
        )

    def row(self, task: str, note: str = "") -> tuple[str, ...]:
        return task, f"{self.seconds:.1f}", f"{self.peak_mb:.0f}", note


def measure(photos: Photos, folder: Path) -> Iterator[tuple[str, ...]]:
    def draw(*arguments: object) -> Run:
        return Run.of("draw", *arguments, "--device", "cpu", "-o", folder / "out")

    def batch(count: int) -> Run:
        return draw(*(shutil.copy(photos.small, folder / f"{n}.jpg") for n in range(count)))

    quick = timed("", lambda _: subprocess.check_output([sys.executable, "-m", "ipgan", "--help"]))
    yield "`ipgan --help`", f"{quick.ms / 1000:.2f}", "", ""
    yield draw(photos.small).row("1024 px JPEG")
    yield draw(photos.large).row("12-megapixel JPEG")
    for task, flags in (
        ("50-megapixel JPEG", ()),
        ("The same at 2048 px", ("--size", 2048)),
        ("The same as a whole photo", ("--layout", "scene", "--format", "jpeg")),
    ):
        run = draw(photos.huge, *flags)
        yield run.row(task, against_cap(run.peak_mb))
    page = ("--layout", "group", "--page", "a4", "--format", "pdf", "--body", "wave")
    run = draw(photos.few, photos.small, *page)
    yield run.row("A4 page of four people", against_cap(run.peak_mb))
    for name, few, many in (
        ("files", batch(3), batch(30)),
        (
            "faces, a portrait each",
            draw(photos.few, "--face", "all"),
            draw(photos.many, "--face", "all"),
        ),
        (
            "faces, as a whole photo",
            draw(photos.few, "--layout", "scene"),
            draw(photos.many, "--layout", "scene"),
        ),
    ):
        yield few.row(f"3 {name}")
        slower, larger = many.seconds / few.seconds, many.peak_mb / few.peak_mb
        yield many.row(f"30 {name}", f"{slower:.1f}× the time, {larger:.1f}× the memory")
