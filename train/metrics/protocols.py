"""The papers' recognition protocols, on identity features [N, D] compared by distance."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from .measure import Unmeasurable

FOLDS = 10
PAIRS = 3000


@dataclass(frozen=True)
class Faces:
    features: np.ndarray
    people: np.ndarray
    sources: np.ndarray
    """The file that each was made from. A probe is never matched with its own source."""


def pairs(probes: Faces, photos: Faces, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """As many (probe, photo) indices of one person as of two, up to `PAIRS` each, none twice."""
    same = probes.people[:, None] == photos.people
    kinds = [np.flatnonzero(k) for k in (same & (probes.sources[:, None] != photos.sources), ~same)]
    count = min(PAIRS, *map(len, kinds))
    if count < FOLDS:
        raise Unmeasurable(f"It needs {FOLDS} pairs of one person's pictures, and two people.")
    matching, differing = (
        np.column_stack(np.unravel_index(rng.choice(kind, count, replace=False), same.shape))
        for kind in kinds
    )
    return matching, differing


def verification(matching: np.ndarray, differing: np.ndarray) -> np.ndarray:
    """The accuracy of each fold of these distances, at the threshold best for the other nine."""
    distances = np.concatenate([matching, differing])
    same = np.arange(len(distances)) < len(matching)
    folds = np.concatenate([np.arange(len(kind)) % FOLDS for kind in (matching, differing)])
    accuracies = []
    for fold in range(FOLDS):
        test = folds == fold
        levels = np.unique(distances[~test])
        thresholds = np.concatenate([[-np.inf], (levels[1:] + levels[:-1]) / 2, [np.inf]])
        near, far = (
            np.searchsorted(np.sort(distances[~test & k]), thresholds) for k in (same, ~same)
        )
        best = thresholds[(near - far).argmax()]
        accuracies.append(np.mean((distances[test] < best) == same[test]))
    return np.array(accuracies)


def identification(probes: Faces, photos: Faces, rng: np.random.Generator) -> np.ndarray:
    """Rank-1 accuracy in each fold, whose gallery is one random photo of each person."""
    groups = [np.flatnonzero(photos.people == person) for person in np.unique(photos.people)]
    accuracies = []
    for _ in range(FOLDS):
        gallery = np.array([rng.choice(group) for group in groups], int)
        asked = np.isin(probes.people, photos.people)
        asked &= ~np.isin(probes.sources, photos.sources[gallery])
        if len(gallery) < 2 or not asked.any():
            raise Unmeasurable("It needs two people, and someone with more than one picture.")
        nearest = cdist(probes.features[asked], photos.features[gallery]).argmin(1)
        accuracies.append(np.mean(photos.people[gallery][nearest] == probes.people[asked]))
    return np.array(accuracies)
