"""What differs on a ZeroGPU Space: batches borrow a GPU, and all else stays on the CPU.

A GPU is lent by the call, against a few minutes a day for each visitor, so redraws cannot use it.
"""

from __future__ import annotations

import copy
import dataclasses
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import gradio as gr

from ..batch import Outcome, draw_batch, render
from ..bundled import EXAMPLES
from ..caricaturist import Caricaturist
from ..layouts.output import Output
from ..settings import RANGES, Settings, check_style

Drawer = Callable[[Sequence[Path], Sequence[str]], Iterator[Outcome]]
"""`batch.draw_batch` for one batch, given all but some of its photos and their names."""
_BOOKING_SECONDS, _PHOTO_SECONDS = 10, 1


class Hardware:
    """Draws batches where the artist is."""

    step = 1
    """How many photos are best drawn in one call."""

    def __init__(self, artist: Caricaturist) -> None:
        self._artist = artist

    def drawer(self, folder: Path, settings: Settings, output: Output) -> Drawer:
        check_style(settings.style, self._artist.styles)
        return lambda photos, names: draw_batch(
            self._artist, photos, folder, settings, output, names=names
        )


class ZeroGpu(Hardware):
    """Draws a batch on borrowed GPUs until one is refused, and the rest of it on the CPU."""

    step = 20
    """A booking takes seconds to start, and is refused whole if it is more than the quota left."""

    def __init__(self, artist: Caricaturist) -> None:
        import spaces  # Every Space has it. It stands in for CUDA until a GPU is lent.

        super().__init__(artist)
        on_gpu = Caricaturist(copy.deepcopy(artist.model).to("cuda"), artist.finder)

        @spaces.GPU(duration=lambda photos, *_: _BOOKING_SECONDS + _PHOTO_SECONDS * len(photos))
        def draw(
            photos: list[Path], names: list[str], folder: Path, settings: Settings, output: Output
        ) -> Iterator[Outcome]:
            yield from draw_batch(on_gpu, photos, folder, settings, output, names=names)

        self._on_gpu = draw

    def drawer(self, folder: Path, settings: Settings, output: Output) -> Drawer:
        on_cpu = super().drawer(folder, settings, output)
        # A dry run raises what a bad setting would. On the GPU it would cost quota, and its words.
        small = settings.updated({"size": RANGES["size"].low})
        next(render(self._artist, EXAMPLES[0], small, dataclasses.replace(output, face=0)))
        refused = False

        def draw(photos: Sequence[Path], names: Sequence[str]) -> Iterator[Outcome]:
            nonlocal refused
            done = 0
            while done < len(photos) and not refused:
                part = slice(done, done + self.step)
                try:
                    for outcome in self._on_gpu(
                        photos[part], names[part], folder, settings, output
                    ):
                        done += 1
                        yield outcome
                except gr.Error as error:  # How `spaces` reports a refusal, or a GPU taken back.
                    logging.getLogger(__name__).warning("A batch goes on on the CPU: %s", error)
                    refused = True
            yield from on_cpu(photos[done:], names[done:])

        return draw


def load_artist() -> Caricaturist:
    return Caricaturist.load(device="cpu" if _zero_gpu() else None)


def hardware(artist: Caricaturist) -> Hardware:
    return ZeroGpu(artist) if _zero_gpu() else Hardware(artist)


def _zero_gpu() -> bool:
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")
