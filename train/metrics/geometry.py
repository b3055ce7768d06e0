"""Measures of the warp: how much it exaggerates, and whether it folds."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
import torch

from ipgan.geometry.alignment import Points
from ipgan.geometry.lattice import LATTICE
from ipgan.geometry.spline import jacobians, spline_grid

from ..report import Row, Table
from .measure import COPY, MODEL, Measure, Unmeasurable
from .subject import Subject

PROPORTIONS = {
    "nose length": (27, 33),
    "mouth width": (48, 54),
    "chin length": (57, 8),
    "jaw width": (4, 12),
}
INPUT, BY_WARP = "input", "model, by its warp"
OUTER_EYES = (36, 45)
ALPHAS = (1, 2, 3)
NOISES = ((0.0, 0), (0.5, 1), (1.0, 2), (1.0, 3))


def length(points: Points, *pairs: tuple[int, int]) -> float:
    """The mean distance between pairs of landmarks."""
    return float(np.mean([np.linalg.norm(points[a] - points[b]) for a, b in pairs]))


def proportions(points: Points) -> Points:
    """The log of each of `PROPORTIONS` over the outer-eye span."""
    lengths = np.array([length(points, pair) for pair in PROPORTIONS.values()])
    return np.log(lengths / length(points, OUTER_EYES))


def gains(before: Points, after: Points) -> tuple[Points, Points]:
    """For each column of [N, P], the slope of `after` on `before`, and their correlation."""
    x, y = before - before.mean(0), after - after.mean(0)
    with np.errstate(invalid="ignore", divide="ignore"):
        slopes = (x * y).sum(0) / (x * x).sum(0)
        return slopes, slopes * x.std(0) / y.std(0)


def proportions_of(subject: Subject) -> dict[str, Points] | None:
    """`proportions` of the input, and of each picture in which dlib detects the face."""
    if not subject.photo.seen.detected:
        return None
    pictures = {INPUT: subject.photo, MODEL: subject.warped, COPY: subject.copy}
    found = {name: proportions(p.seen.points) for name, p in pictures.items() if p.seen.detected}
    return found | {BY_WARP: proportions(subject.warped.carry(subject.landmarks))}


class Gain(Measure):
    def observe(self, subject: Subject) -> dict[str, Points] | None:
        return proportions_of(subject)

    def table(self, notes: list[dict[str, Points]]) -> Table:
        if len(notes) < 3:
            raise Unmeasurable("It needs three faces that dlib detects.")
        rows: dict[str, Row] = {}
        for name in (MODEL, BY_WARP, COPY):
            pairs = np.array([(note[INPUT], note[name]) for note in notes if name in note])
            rows[name] = {"faces": len(pairs), "undetected": len(notes) - len(pairs)}
            if len(pairs) >= 3:
                slopes, r = gains(pairs[:, 0], pairs[:, 1])
                rows[name] |= {"gain": slopes.mean(), "r": r.mean()}
                for part, slope, fit in zip(PROPORTIONS, slopes, r, strict=True):
                    rows[f"{name}: {part}"] = {"gain": slope, "r": fit}
        return Table(
            "Slope of output on input at strength 0, for the log of each length over the outer-eye "
            "span. dlib finds its 68 points again on the output, except in the rows marked "
            "'by its warp', where the input's points are carried through the warp.",
            rows,
        )


class Folds(Measure):
    def observe(self, subject: Subject) -> dict[str, tuple[bool, bool]]:
        folded = defaultdict(list)
        for noise, seed in NOISES:
            for alpha in ALPHAS:
                result = self.study.artist.draw(
                    subject.portrait, alpha=alpha, noise=noise, noise_seed=seed, strength=0, size=64
                )
                arrays = (result.grid, result.points, result.displacements)
                grid, points, moves = (torch.from_numpy(array)[None] for array in arrays)
                plain = spline_grid(points, moves, LATTICE, LATTICE)
                row = f"α = {alpha}, {'with' if noise else 'no'} noise"
                folded[row].append([not (jacobians(g) > 0).all() for g in (grid, plain)])
        note = {row: np.any(flags, 0) for row, flags in folded.items()}
        note = {MODEL: np.any(list(note.values()), 0), **note, COPY: np.zeros(2)}
        return {row: (bool(guarded), bool(plain)) for row, (guarded, plain) in note.items()}

    def table(self, notes: list[dict[str, tuple[bool, bool]]]) -> Table:
        rows: dict[str, Row] = {}
        for name in notes[0]:
            guarded, plain = np.sum([note[name] for note in notes], 0).tolist()
            rows[name] = {"faces": len(notes), "folded": guarded, "folded_without_guard": plain}
        return Table(
            "Faces whose warp has a cell of no positive area. 'With noise' is any of three seeds, "
            "at noise 0.5, 1 and 1; the first row is any setting. The copy has no warp.",
            rows,
        )
