"""Runs measures over a study, in one pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from ipgan.errors import IpganError

from .data.folders import LeftOut
from .metrics import cast, expression, fairness, geometry, quality, recognition
from .metrics.measure import Measure, Unmeasurable
from .metrics.study import Study
from .metrics.subject import Subject
from .report import Table

MEASURES: dict[str, type[Measure]] = {
    "rank1": recognition.Rank1,
    "likeness": recognition.Likeness,
    "gain": geometry.Gain,
    "smile": expression.Smile,
    "consistency": expression.Consistency,
    "folds": geometry.Folds,
    "skin": fairness.Skin,
    "cast": cast.Cast,
    "bias": fairness.Bias,
    "verification": recognition.Verification,
    "identification": recognition.Identification,
    "lpips": quality.LpipsMeasure,
    "sifid": quality.SifidMeasure,
}


def evaluate(study: Study, names: Sequence[str], left_out: LeftOut) -> dict[str, Table]:
    """A table for each measure that the pictures define; `left_out` gains the reasons for the rest.

    It is an error if they define none.
    """

    @contextmanager
    def if_defined(name: str) -> Iterator[None]:
        try:
            yield
        except Unmeasurable as error:
            left_out[name] = str(error)

    measures, tables = {}, {}
    for name in names:
        with if_defined(name):
            measures[name] = MEASURES[name](study)
    notes: dict[str, list[Any]] = {name: [] for name in measures}
    for number, entry in enumerate(tqdm(study.inputs if measures else [], "Judging", disable=None)):
        try:
            subject = Subject(study, entry, number)
        except IpganError as error:
            left_out[str(entry.path)] = str(error)
            continue
        for name, measure in measures.items():
            if (note := measure.observe(subject)) is not None:
                notes[name].append(note)
    for name, measure in measures.items():
        with if_defined(name):
            if not notes[name]:
                raise Unmeasurable("No picture could be used for it.")
            tables[name] = measure.table(notes[name])
    if not tables:
        reasons = " ".join(f"{name}: {left_out[name]}" for name in names)
        raise IpganError(f"Nothing could be measured. {reasons}")
    return tables
