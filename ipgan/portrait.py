"""One face of one photo, aligned and encoded."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar, TypeVarTuple

from PIL import Image
from torch import Tensor

from .faces import Face
from .faces.quality import photo_warnings
from .geometry.alignment import Alignment
from .images import Photo, to_image
from .nets.base import Content, Model

T = TypeVar("T")
Inputs = TypeVarTuple("Inputs")


class Memo:
    """Remembers the latest result of each kind of work. It is safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: dict[str, tuple[Hashable, Any]] = {}

    def get(self, kind: str, key: Hashable, work: Callable[[], T]) -> T:
        with self._lock:
            known, value = self._latest.get(kind, (self, None))
        if known != key:
            value = work()
            with self._lock:
                self._latest[kind] = key, value
        return value


@dataclass(frozen=True, eq=False)
class Portrait:
    """What `Caricaturist.prepare` pays for once. It is immutable, and threads may share it."""

    photo: Photo
    face: Face
    alignment: Alignment
    model: Model = field(repr=False)
    content: Content = field(repr=False)
    memo: Memo = field(default_factory=Memo, repr=False)

    @property
    def warnings(self) -> tuple[str, ...]:
        """A sentence for each fault of the photo: a face too small, blurred or cut off."""
        return self.cached(_warnings)

    def thumbnail(self, size: int = 128) -> Image.Image:
        """The aligned crop of the plain photo."""
        return crop(self.photo, self.alignment, size)

    def cached(self, stage: Callable[[Portrait, *Inputs], T], *inputs: *Inputs) -> T:
        """`stage(self, *inputs)`, which is worked out again only when the inputs change.

        The inputs are the key, and all that a module's function has to go on, so no setting can
        reach a result without renewing it. They must be immutable, or tensors.
        """
        name, key = f"{stage.__module__}.{stage.__qualname__}", tuple(map(_key, inputs))
        return self.memo.get(name, key, lambda: stage(self, *inputs))


def _warnings(portrait: Portrait) -> tuple[str, ...]:
    return photo_warnings(portrait.photo, portrait.face)


def _key(value: object) -> Hashable:
    if isinstance(value, Tensor):
        return value.shape, value.detach().cpu().numpy().tobytes()
    return value


def cut(photo: Photo, alignment: Alignment, size: int) -> Tensor:
    """Cut `alignment` from `photo` at `size` pixels, decoding no more finely than that needs."""
    image = photo.scaled(size / alignment.span)
    return alignment.scaled(image.width / photo.size[0]).cut(image, size)


def crop(photo: Photo, alignment: Alignment, size: int) -> Image.Image:
    return to_image(cut(photo, alignment, size)[0])
