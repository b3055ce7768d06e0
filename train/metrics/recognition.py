"""Measures of whether dlib still recognises the person."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping

import numpy as np
from scipy.spatial.distance import cdist

from ipgan.geometry.alignment import Points

from ..report import Row, Table
from . import protocols
from .measure import COPY, MODEL, Measure, Unmeasurable
from .protocols import Faces
from .study import Entry, Study
from .subject import Subject

SAME_PERSON = 0.6
"""dlib's own threshold on the distance between two faces."""


def _require_people(study: Study) -> None:
    if len({entry.person for entry in study.inputs} - {None}) < 2:
        raise Unmeasurable("It needs a subfolder for each of at least two people.")


class Rank1(Measure):
    """A person's first photo by name is in the gallery, and the others are drawn as probes."""

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        _require_people(study)
        if study.reverse:
            raise Unmeasurable("It needs a model that draws caricatures.")
        self.gallery: dict[str, Points] = {}

    def observe(self, subject: Subject) -> tuple[str, dict[str, Points | None]] | None:
        person = subject.entry.person
        if person is None:
            return None
        if person not in self.gallery:
            self.gallery[person] = subject.photo.seen.identity
            return None
        pictures = {**{str(s): subject.drawn(s) for s in self.study.styles}, COPY: subject.copy}
        return person, {
            n: p.seen.identity if p.seen.detected else None for n, p in pictures.items()
        }

    def table(self, notes: list[tuple[str, dict[str, Points | None]]]) -> Table:
        people, gallery = list(self.gallery), np.array(list(self.gallery.values()))

        def row(names: list[str]) -> Row:
            probes = [(person, note[name]) for person, note in notes for name in names]
            seen = [(person, features) for person, features in probes if features is not None]
            hits = sum(people[cdist([f], gallery).argmin()] == person for person, f in seen)
            counts = {"probes": len(probes), "undetected": len(probes) - len(seen)}
            return {"percent": 100 * hits / len(probes), **counts, "gallery": len(people)}

        names = list(notes[0][1])
        return Table(
            "Caricatures of each person's other photos, against everyone's first photo by name. "
            "A picture in which dlib detects no face counts as a miss.",
            {MODEL: row(names[:-1]), **{name: row([name]) for name in names}},
        )


class Likeness(Measure):
    """Each picture against the photo that it was drawn from, so it needs no people."""

    def observe(self, subject: Subject) -> dict[str, float]:
        """Each picture's distance, or nothing if dlib cannot judge the photo itself."""
        photo = subject.photo.seen
        if not photo.detected:
            return {}
        faces = {MODEL: subject.drawn(self.study.styles[0]).seen, COPY: subject.copy.seen}
        return {
            name: float(np.linalg.norm(face.identity - photo.identity)) if face.detected else np.inf
            for name, face in faces.items()
        }

    def table(self, notes: list[dict[str, float]]) -> Table:
        if not (judged := [note for note in notes if note]):
            raise Unmeasurable("It needs a face that dlib detects.")
        rows: dict[str, Row] = {}
        for name in judged[0]:
            distances = np.array([note[name] for note in judged])
            rows[name] = {
                "percent": 100 * (distances < SAME_PERSON).mean(),
                "faces": len(judged),
                "undetected": int(np.isinf(distances).sum()),
                "median_distance": np.median(distances),
            }
        return Table(
            f"Pictures in the first style that lie within dlib's {SAME_PERSON} of their own photo. "
            "A picture in which dlib detects no face is a miss. It detects none in "
            f"{len(notes) - len(judged)} of the {len(notes)} photos, and those are not counted.",
            rows,
        )


class _Protocol(Measure):
    """Compares three kinds of probe with real photos, all in the papers' frame."""

    method: str

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        _require_people(study)

    @abstractmethod
    def score(self, probes: Faces, photos: Faces, rng: np.random.Generator) -> tuple[Points, Row]:
        """The accuracy of each fold, and the counts behind it."""

    def observe(self, subject: Subject) -> tuple[Entry, Points, Points] | None:
        return (subject.entry, *subject.paper_identities) if subject.entry.person else None

    def table(self, notes: list[tuple[Entry, Points, Points]]) -> Table:
        study = self.study
        probes = {
            MODEL: _faces({e: f for e, _, f in notes}),
            COPY: _faces({e: f for e, f, _ in notes}),
        }
        real = "real photos" if study.reverse else "real caricatures"
        if study.reference_identities:
            probes[real] = _faces(study.reference_identities)
        elif study.reverse:
            raise Unmeasurable("It needs real photos of the people; give --data.")
        rows: dict[str, Row] = {}
        for name, faces in probes.items():
            try:
                photos = probes[real if study.reverse else COPY]
                folds, counts = self.score(faces, photos, np.random.default_rng(study.seed))
                rows[name] = {
                    "percent": 100 * folds.mean(),
                    "sd": 100 * folds.std(ddof=1),
                    **counts,
                }
            except Unmeasurable:
                if name != real:
                    raise
        return Table(self.method, rows)


class Verification(_Protocol):
    method = (
        "IPGAN section 4.6: is a probe of the same person as another real photo? Mean and standard "
        "deviation over ten folds, each at the threshold that suits the other nine. Chance is 50."
    )

    def score(self, probes: Faces, photos: Faces, rng: np.random.Generator) -> tuple[Points, Row]:
        matching, differing = (
            np.linalg.norm(probes.features[kind[:, 0]] - photos.features[kind[:, 1]], axis=1)
            for kind in protocols.pairs(probes, photos, rng)
        )
        return protocols.verification(matching, differing), {"pairs": 2 * len(matching)}


class Identification(_Protocol):
    method = (
        "WarpGAN section 4.5: rank-1 against one real photo of each person. Mean and standard "
        "deviation over ten random galleries."
    )

    def score(self, probes: Faces, photos: Faces, rng: np.random.Generator) -> tuple[Points, Row]:
        return protocols.identification(probes, photos, rng), {"gallery": len(set(photos.people))}


def _faces(features: Mapping[Entry, Points]) -> Faces:
    people, sources = [entry.person for entry in features], [str(entry.path) for entry in features]
    return Faces(np.array(list(features.values())), np.array(people), np.array(sources))
