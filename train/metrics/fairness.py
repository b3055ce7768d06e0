"""Measures of whether a model changes skin tone, or pushes features towards a stereotype."""

from __future__ import annotations

import numpy as np
from PIL import Image
from scipy import stats

from ipgan.geometry.alignment import Points
from ipgan.images import to_tensor

from ..report import Row, Table
from ..studio.targets.colour import to_lab
from .geometry import BY_WARP, OUTER_EYES, length
from .measure import COPY, MODEL, Measure, Unmeasurable
from .subject import Picture, Subject

COLOUR_STYLES = ("comic", "oil", "watercolor")
QUARTERS = ("darkest quarter", "second quarter", "third quarter", "lightest quarter")
FEATURES = {
    "lips": ((50, 61), (51, 62), (52, 63), (58, 67), (57, 66), (56, 65)),
    "nostrils": ((31, 35),),
    "eyes": ((37, 41), (38, 40), (43, 47), (44, 46)),
}
_CHEEKS = ((2, 31, 41, 48), (14, 35, 46, 54))


def cheek_places(points: Points) -> Points:
    """5×5 places on each cheek, between the eye, nostril, mouth corner and outline."""
    line = np.linspace(-0.07, 0.07, 5) * length(points, OUTER_EYES)
    patch = np.stack(np.meshgrid(line, line), -1).reshape(-1, 2)
    return np.concatenate([points[list(cheek)].mean(0) + patch for cheek in _CHEEKS])


def mean_lab(image: Image.Image, places: Points) -> Points:
    """The mean CIELAB (L*, a*, b*) of `image` at `places` [N, 2]."""
    x, y = np.clip(places, 0, np.subtract(image.size, 1)).astype(int).T
    colours = Image.fromarray(np.asarray(image)[y, x][None])
    return to_lab(to_tensor(colours) / 2 + 0.5).mean((0, 2, 3)).double().numpy()


def sizes(points: Points) -> Points:
    """Each of `FEATURES` over the face's own scale: its points' RMS distance from their centre."""
    scale = np.sqrt(points.var(0).sum())
    return np.array([length(points, *pairs) for pairs in FEATURES.values()]) / scale


def quarters(tones: list[float]) -> dict[str, np.ndarray]:
    """The indices of four equal groups, from dark to light."""
    if len(tones) < 4:
        raise Unmeasurable("It needs four faces that dlib detects.")
    return dict(zip(QUARTERS, np.array_split(np.argsort(tones), 4), strict=True))


def _tone(subject: Subject, picture: Picture) -> float:
    return float(mean_lab(picture.image, picture.carry(cheek_places(subject.landmarks)))[0])


class Skin(Measure):
    def observe(self, subject: Subject) -> tuple[float, dict[str, float]] | None:
        if not subject.photo.seen.detected:
            return None
        study, tone = self.study, _tone(subject, subject.photo)
        styles = study.chosen_styles or [s for s in COLOUR_STYLES if s in study.styles]
        shifts = {str(s): _tone(subject, subject.drawn(s)) - tone for s in styles or study.styles}
        mean = float(np.mean(list(shifts.values())))
        return tone, {MODEL: mean, **shifts, COPY: _tone(subject, subject.copy) - tone}

    def table(self, notes: list[tuple[float, dict[str, float]]]) -> Table:
        darkest = quarters([tone for tone, _ in notes])[QUARTERS[0]]
        rows: dict[str, Row] = {}
        for name in notes[0][1]:
            shifts = np.array([shift[name] for _, shift in notes])
            dark, rest = shifts[darkest].mean(), np.delete(shifts, darkest).mean()
            rows[name] = {"faces": len(notes), "shift": shifts.mean()}
            rows[name] |= {"darkest_quarter": dark, "rest": rest, "gap": dark - rest}
        return Table(
            "Mean change in cheek L*, at places on the photo that are carried through the warp. "
            "Faces are grouped by their cheek L* in the photo.",
            rows,
        )


class Bias(Measure):
    def observe(self, subject: Subject) -> tuple[float, dict[str, Points]] | None:
        if not subject.photo.seen.detected:
            return None
        pictures = {MODEL: subject.warped, COPY: subject.copy}
        after = {name: p.seen.points for name, p in pictures.items() if p.seen.detected}
        after[BY_WARP] = subject.warped.carry(subject.landmarks)
        before = sizes(subject.landmarks)
        changes = {name: 100 * (sizes(points) / before - 1) for name, points in after.items()}
        return _tone(subject, subject.photo), changes

    def table(self, notes: list[tuple[float, dict[str, Points]]]) -> Table:
        groups = {"": np.arange(len(notes)), **quarters([tone for tone, _ in notes])}
        rows: dict[str, Row] = {}
        for name in (MODEL, BY_WARP, COPY):
            for group, members in groups.items():
                changes = np.array([notes[i][1][name] for i in members if name in notes[i][1]])
                row = rows[f"{name}: {group}" if group else name] = {"faces": len(changes)}
                for feature, values in zip(FEATURES, changes.T, strict=False):
                    row[feature], row[f"{feature}_margin"] = values.mean(), _margin(values)
        return Table(
            "Percent change at strength 0 in lip thickness, nostril width and eye opening, beyond "
            "the face's own scaling, by the photo's cheek L*. A margin is half a 95% interval. "
            "The faults are lips or nostrils above their margin, and eyes below minus theirs.",
            rows,
        )


def _margin(values: Points) -> float | None:
    return stats.t.ppf(0.975, len(values) - 1) * stats.sem(values) if len(values) > 1 else None
