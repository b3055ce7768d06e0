"""One input and the pictures made of it. Each is made once, however many measures look at it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from PIL import Image
from scipy.interpolate import RegularGridInterpolator

from ipgan.faces import Face
from ipgan.geometry.alignment import Alignment, Frame, Points
from ipgan.images import open_photo, to_image, to_tensor
from ipgan.nets.paper_base import PaperModel
from ipgan.portrait import Portrait, crop

from ..data.located import template
from .judge import DlibFace
from .study import Entry, Study

SIZE = 512
PAPER_SIZE = 256


@dataclass(frozen=True)
class Picture:
    image: Image.Image
    carry: Callable[[Points], Points]
    """Takes places in the photo to where they are in `image`, both in pixels."""
    five: Points
    """The face's five points in the photo."""

    @cached_property
    def seen(self) -> DlibFace:
        return DlibFace(self.image, self.carry(self.five))


class Subject:
    def __init__(
        self, study: Study, entry: Entry, number: int, portrait: Portrait | None = None
    ) -> None:
        """`portrait` stands in for the entry's own, as when its photo has been altered."""
        self.study, self.entry, self.number = study, entry, number
        self.portrait = portrait or _prepared(study, entry)
        self.five = np.array(self.portrait.face.five)
        self._drawn: dict[tuple[str | int, float], Picture] = {}

    @cached_property
    def photo(self) -> Picture:
        """The input as it came, shrunk only if its face is far larger than the judge needs."""
        image = self.portrait.photo.scaled(SIZE / self.portrait.alignment.span)
        return Picture(image, lambda p: p * image.width / self.portrait.photo.size[0], self.five)

    @cached_property
    def landmarks(self) -> Points:
        """dlib's 68 points on the photo, in its pixels."""
        return self.photo.seen.points * self.portrait.photo.size[0] / self.photo.image.width

    @cached_property
    def copy(self) -> Picture:
        """The baseline: what a model that changed nothing would draw."""
        to_crop = self.portrait.alignment.to_crop
        return Picture(
            self.portrait.thumbnail(SIZE), lambda p: (to_crop(p) + 1) * SIZE / 2, self.five
        )

    @property
    def warped(self) -> Picture:
        return self.drawn(self.study.styles[0], strength=0)

    def drawn(self, style: str | int, strength: float = 1) -> Picture:
        """The caricature at default settings."""
        if (style, strength) not in self._drawn:
            result = self.study.artist.draw(
                self.portrait, style=style, strength=strength, size=SIZE
            )
            to_crop = self.portrait.alignment.to_crop
            self._drawn[style, strength] = Picture(
                result.image, lambda p: (locate(result.grid, to_crop(p)) + 1) * SIZE / 2, self.five
            )
        return self._drawn[style, strength]

    @cached_property
    def paper_input(self) -> Image.Image:
        """The input in the papers' frame."""
        return crop(self.portrait.photo, Alignment.fit(self.five, Frame.of_papers()), PAPER_SIZE)

    @cached_property
    def paper_output(self) -> Image.Image:
        """The output in the papers' frame; from a paper's network, with no guard against folds."""
        study, model = self.study, self.study.artist.model
        named = study.chosen_styles or model.styles
        style = named[self.number % len(named)] if named else (study.seed << 32) + self.number
        if isinstance(model, PaperModel):
            pixels = to_tensor(self.portrait.thumbnail(model.frame.size)).to(model.device)
            with torch.inference_mode():
                image = to_image(model(pixels, model.style_code(style))[0])
            return image.resize((PAPER_SIZE, PAPER_SIZE), Image.Resampling.BICUBIC)
        picture = self.drawn(style)
        alignment = Alignment.fit(picture.carry(self.five), Frame.of_papers())
        return alignment.crop(picture.image, PAPER_SIZE)

    @cached_property
    def paper_identities(self) -> tuple[Points, Points]:
        """dlib's features of the input and of the output."""
        five = template(PAPER_SIZE)
        return DlibFace(self.paper_input, five).identity, DlibFace(self.paper_output, five).identity


def _prepared(study: Study, entry: Entry) -> Portrait:
    photo = open_photo(entry.path)
    face: Face | int = 0
    if study.aligned:
        face = Face((0, 0, *photo.size), tuple(map(tuple, template(photo.size[0]))), 1)
    return study.artist.prepare(photo, face)


def locate(grid: np.ndarray, places: Points) -> Points:
    """Invert an unfolded lattice [n, n, 2]: the picture coordinates that show `places` [K, 2]."""
    line = np.linspace(-1, 1, len(grid))
    shown = RegularGridInterpolator((line, line), grid, bounds_error=False, fill_value=None)
    nearest = np.square(grid.reshape(-1, 1, 2) - places).sum(-1).argmin(0)
    at = line[np.column_stack(np.unravel_index(nearest, grid.shape[:2]))]
    for _ in range(6):  # Newton's method, in (row, column) order.
        here = shown(at)
        slopes = np.stack([(shown(at + step) - here) / 1e-3 for step in 1e-3 * np.eye(2)], -1)
        at += np.linalg.solve(slopes, (places - here)[..., None])[..., 0].clip(-0.2, 0.2)
    return at[:, ::-1]
