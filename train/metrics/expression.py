"""Measures of whether a model exaggerates the person or their expression."""

from __future__ import annotations

from abc import abstractmethod

import numpy as np

from ipgan.geometry.alignment import Points

from ..report import Row, Table
from .geometry import BY_WARP, INPUT, PROPORTIONS, proportions_of
from .measure import COPY, MODEL, Measure, Unmeasurable
from .study import Entry, Study
from .subject import Subject

_MOUTH = list(PROPORTIONS).index("mouth width")
_STILL = 1e-4
"""A spread of log proportions below this is rounding, and correlates with nothing."""


class _Paired(Measure):
    """A person's first photo by name is neutral, and their second smiles."""

    method: str

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        photos: dict[str, list[Entry]] = {}
        for entry in study.inputs:
            if entry.person is not None:
                photos.setdefault(entry.person, []).append(entry)
        self.pairs = [entries[:2] for entries in photos.values() if len(entries) > 1]
        if not self.pairs:
            raise Unmeasurable("It needs subfolders with a neutral photo and then a smiling one.")
        self._paired = {entry for pair in self.pairs for entry in pair}

    @abstractmethod
    def score(self, before: Points, after: Points) -> Row:
        """Figures from the `proportions` of photos and of pictures, each [people, 2, P]."""

    def observe(self, subject: Subject) -> tuple[Entry, dict[str, Points]] | None:
        found = proportions_of(subject) if subject.entry in self._paired else None
        return (subject.entry, found) if found else None

    def table(self, notes: list[tuple[Entry, dict[str, Points]]]) -> Table:
        found = dict(notes)
        rows: dict[str, Row] = {}
        for name in (MODEL, BY_WARP, COPY):
            pairs = [pair for pair in self.pairs if all(name in found.get(e, ()) for e in pair)]
            rows[name] = {"people": len(pairs)}
            if pairs:
                before, after = (
                    np.array([[found[entry][key] for entry in pair] for pair in pairs])
                    for key in (INPUT, name)
                )
                rows[name] |= self.score(before, after)
        return Table(self.method, rows)


class Smile(_Paired):
    method = (
        "Mean change from neutral to smiling in log mouth width over the outer-eye span, at "
        "strength 0. The gain is the picture's change over the photo's."
    )

    def score(self, before: Points, after: Points) -> Row:
        photo, picture = (np.diff(x[..., _MOUTH]).mean() for x in (before, after))
        gain = picture / photo if abs(photo) > _STILL else None
        return {"gain": gain, "photo": photo, "picture": picture}


class Consistency(_Paired):
    method = (
        "Correlation over people between the exaggeration of their neutral photo and of their "
        "smiling one. Exaggeration is the change at strength 0 in the log of a length over the "
        "outer-eye span, and r is the mean over the lengths."
    )

    def score(self, before: Points, after: Points) -> Row:
        neutral, smiling = (after - before).transpose(1, 2, 0)
        r = np.array([_correlation(*pair) for pair in zip(neutral, smiling, strict=True)])
        return {"r": r.mean(), **dict(zip(PROPORTIONS, r, strict=True))}


def _correlation(x: Points, y: Points) -> float:
    if len(x) < 3 or min(x.std(), y.std()) < _STILL:
        return np.nan
    return float(np.corrcoef(x, y)[0, 1])
