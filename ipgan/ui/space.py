"""What differs on a ZeroGPU Space: batches borrow a GPU, and all else stays on the CPU.

A GPU is lent by the call, against a few minutes a day for each visitor, so redraws cannot use it.
"""

from __future__ import annotations

import copy
import functools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..batch import Outcome, draw_batch
from ..caricaturist import Caricaturist
from ..layouts.output import Output
from ..settings import Settings
from .archive import Drawer


def load_artist() -> Caricaturist:
    return Caricaturist.load(device="cpu" if _zero_gpu() else None)


def batch_drawer(artist: Caricaturist) -> Drawer:
    if not _zero_gpu():
        return functools.partial(draw_batch, artist)
    import spaces  # Every Space has it. It stands in for CUDA until a GPU is lent.

    on_gpu = Caricaturist(copy.deepcopy(artist.model).to("cuda"), artist.finder)

    @spaces.GPU(duration=lambda photos, *_: 10 + len(photos))
    def draw(
        photos: Sequence[Path], folder: Path, settings: Settings, output: Output
    ) -> Iterator[Outcome]:
        yield from draw_batch(on_gpu, photos, folder, settings, output)

    return draw


def _zero_gpu() -> bool:
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")
