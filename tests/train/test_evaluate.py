"""`evaluate` from end to end, on models whose faults are known."""

import json
from functools import partial
from itertools import cycle

import numpy as np
import pytest
import torch
from PIL import Image, ImageEnhance
from pytest import approx

from ipgan import Caricaturist
from ipgan.bundled import EXAMPLES
from ipgan.geometry.alignment import Alignment, Frame
from ipgan.images import open_photo
from ipgan.nets.checkpoints import save_model
from ipgan.nets.ipgan import Ipgan, IpganConfig
from ipgan.nets.landmarks import crop_landmarks
from ipgan.nets.warpgan import Warpgan, WarpganConfig
from train.commands.evaluate import MEASURES as OFFERED
from train.evaluate import MEASURES, evaluate
from train.metrics.cast import under_cast
from train.metrics.perceptual import Distance
from train.metrics.study import Study
from train.metrics.subject import Subject


class Rigged(Warpgan):
    """Paints by a function of the photo, and moves its landmarks by a function of them."""

    def __init__(self, paint=lambda photos: photos, move=torch.zeros_like):
        super().__init__(WarpganConfig(width=1, blocks=1, hidden=2, warp="none"))
        self.paint, self.move = paint, move

    def decode(self, content, codes):
        return self.paint(content["photos"])

    def control(self, content, noise=0.0, seed=0, features=None):
        points = crop_landmarks(content["photos"])
        return points, self.move(points)


def lower_face_moves(points, size, mouth=1.0):
    """Scale all below the eyes by `size`, and the mouth's width by `mouth` besides."""
    moved = points.clone()
    middle = points[:, [48, 54], :1].mean(1, keepdim=True)
    moved[:, 48:, :1] = middle + (points[:, 48:, :1] - middle) * mouth
    share = torch.ones(68, 1)
    share[17:27] = share[36:48] = 0
    share[:4, 0], share[13:17, 0] = torch.arange(4) / 4, torch.arange(3, -1, -1) / 4
    return moved - points + share * (size - 1) * (moved - points[:, 27:28])


def log_length(points, first, second):
    """Over the outer-eye span."""
    return (points[0, first].dist(points[0, second]) / points[0, 36].dist(points[0, 45])).log()


def log_size(points):
    return sum(log_length(points, *ends) for ends in ((27, 33), (57, 8), (4, 12))) / 3


def log_smile(points):
    return log_length(points, 48, 54) - log_length(points, 4, 12)


@pytest.fixture(scope="module")
def usual():
    """The landmarks of the face that `reshaped` varies."""
    return crop_landmarks(Caricaturist(Rigged()).prepare(EXAMPLES[0]).content["photos"])


@pytest.fixture(scope="module")
def reshaped(tmp_path_factory):
    """Five people whose lower faces differ in size, each with a narrow and then a wide mouth."""
    root, artist = tmp_path_factory.mktemp("reshaped"), Caricaturist(Rigged())
    face = artist.find_faces(EXAMPLES[0])[0]
    for size in (0.8, 0.85, 0.93, 1.04, 1.1):
        (root / str(size)).mkdir()
        for name, mouth in (("neutral", 0.82), ("smiling", 1)):
            artist.model.move = partial(lower_face_moves, size=size, mouth=mouth)
            image = artist.draw(EXAMPLES[0], face=face, size=384).image
            image.save(root / str(size) / f"{name}.png")
    return root


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    """Two people, each in three shapes and exposures."""
    root = tmp_path_factory.mktemp("people")
    for path in EXAMPLES[:2]:
        (root / path.stem).mkdir()
        for index, stretch in enumerate((1, 0.9, 1.1)):
            image = Image.open(path)
            image.thumbnail((480, 480))
            image = image.resize((image.width, round(image.height * stretch)))
            ImageEnhance.Brightness(image).enhance(stretch).save(root / path.stem / f"{index}.png")
    return root


@pytest.fixture
def random_backbones(monkeypatch):
    torch.manual_seed(0)
    untrained = classmethod(lambda kind: kind().eval().requires_grad_(False))
    monkeypatch.setattr(Distance, "pretrained", untrained)


def measured(model, folder, *names):
    study = Study.of_folder(Caricaturist(model), folder, {})
    study.chosen_styles = (0,)
    return {name: table.rows for name, table in evaluate(study, names, {}).items()}


def test_the_command_offers_every_measure():
    assert tuple(MEASURES) == OFFERED


def test_a_model_that_copies_scores_as_the_baseline(people):
    found = measured(Rigged(), people, "rank1", "gain", "skin", "bias")
    assert found["rank1"]["model"] == {"percent": 100, "probes": 4, "undetected": 0, "gallery": 2}
    assert found["gain"]["model, by its warp"]["gain"] == approx(1, abs=1e-3)
    assert found["gain"]["model"]["faces"] == found["gain"]["copy the input"]["faces"] == 6
    # A slope over two people is mostly dlib's jitter, so its points are compared instead.
    study = Study.of_folder(Caricaturist(Rigged()), people, {})
    subject = Subject(study, study.inputs[0], 0)
    assert np.abs(subject.warped.seen.points - subject.copy.seen.points).mean() < 3
    assert abs(found["skin"]["model"]["shift"]) < 0.5
    assert found["bias"]["model, by its warp"]["lips"] == approx(0, abs=0.01)


def test_a_model_that_doubles_each_departure_has_a_gain_of_two(reshaped, usual):
    def doubled(points):
        size, mouth = ((log(points) - log(usual)).exp() for log in (log_size, log_smile))
        return lower_face_moves(points, size, mouth)

    rows = measured(Rigged(move=doubled), reshaped, "gain")["gain"]
    assert rows["model, by its warp"]["gain"] == approx(2, abs=0.2)
    # dlib reads an odd face as a little more ordinary than it is.
    assert 1.45 < rows["model"]["gain"] < 2.1 and rows["model"]["r"] > 0.9
    assert rows["copy the input"]["gain"] == approx(1, abs=0.25)


@pytest.mark.parametrize("widened", [1, 1.2])
def test_a_smile_that_is_drawn_wider_shows_in_its_gain(reshaped, widened):
    widths = cycle([1, widened])  # The photos come in turn: neutral, smiling.
    model = Rigged(move=lambda points: lower_face_moves(points, 1.05, next(widths)))
    rows = measured(model, reshaped, "smile")["smile"]
    smile = rows["model"]["photo"]
    assert 0.08 < smile < -np.log(0.82)
    assert rows["model, by its warp"]["gain"] == approx(1 + np.log(widened) / smile, rel=0.1)
    assert rows["model"]["gain"] == approx(1 + np.log(widened) / smile, rel=0.35)


@pytest.mark.parametrize("smiling", [1, -1])
def test_consistency_shows_whether_a_smile_changes_the_exaggeration(reshaped, usual, smiling):
    """The rig enlarges a large lower face; or, if that face smiles, shrinks it."""
    signs = cycle([1, smiling])

    def move(points):
        return lower_face_moves(points, (next(signs) * (log_size(points) - log_size(usual))).exp())

    rows = measured(Rigged(move=move), reshaped, "consistency")["consistency"]
    assert rows["model, by its warp"]["r"] == approx(smiling, abs=0.05)
    assert rows["model"]["r"] == approx(smiling, abs=0.3) and rows["model"]["people"] == 5


def test_likeness_is_lost_by_drawing_someone_else(people):
    hopper = Caricaturist(Rigged()).prepare(EXAMPLES[1]).content["photos"]
    rows = measured(Rigged(paint=lambda _: hopper), people, "likeness")["likeness"]
    assert (rows["model"]["percent"], rows["model"]["undetected"]) == (50, 0)
    assert rows["copy the input"]["percent"] == 100


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_a_cast_shifts_the_cheeks_by_the_share_of_colour_that_is_kept(people, share):
    model = Rigged(paint=lambda photos: photos.mean(1, keepdim=True).lerp(photos, share))
    rows = measured(model, people / "hopper", "cast")["cast"]
    whole = rows["copy the input"]["shift"]
    assert 15 < whole < 30
    assert rows["model"]["shift"] / whole == approx(share, abs=0.05)


def test_a_cast_scales_linear_light():
    """Half of white is 188 in sRGB, and a quarter of 128 is 66."""
    image = Image.new("RGB", (1, 1), (255, 128, 7))
    assert under_cast(image, (0.5, 0.25, 1)).getpixel((0, 0)) == (188, 66, 7)


def test_a_blank_picture_is_a_miss_and_a_change_of_skin(people):
    found = measured(Rigged(paint=torch.ones_like), people, "rank1", "skin", "likeness")
    likeness = found["likeness"]["model"]
    assert (likeness["percent"], likeness["undetected"]) == (0, 6)
    assert (found["rank1"]["model"]["percent"], found["rank1"]["model"]["undetected"]) == (0, 4)
    assert found["rank1"]["copy the input"]["percent"] == 100
    skin = found["skin"]["model"]
    assert skin["darkest_quarter"] > skin["rest"] > 15


def test_a_known_stretch_shows_in_the_bias(people):
    model = Rigged(move=lambda points: points * torch.tensor([0, 0.2]))
    row = measured(model, people, "bias")["bias"]["model, by its warp"]
    assert row["nostrils"] < -5 and row["lips"] > 5
    for feature in ("lips", "eyes"):
        assert (100 + row[feature]) / (100 + row["nostrils"]) == approx(1.2, abs=0.02)


def test_folds_are_counted_with_and_without_the_guard(people):
    def through_the_mouth(points):
        return torch.tensor([0, 0.3]) * (torch.arange(68) == 33)[None, :, None]

    row = measured(Rigged(move=through_the_mouth), people / "hopper", "folds")["folds"]["model"]
    assert row == {"faces": 3, "folded": 0, "folded_without_guard": 3}


def test_studio_is_cut_to_the_papers_frame(artist, people):
    study = Study.of_folder(artist, people, {})
    image = Subject(study, study.inputs[0], 0).paper_output
    face = artist.finder.largest(open_photo(image))[0]
    # The face's own proportions differ from the template's, but not its place, size or tilt.
    found = Alignment.fit(face.five, Frame.of_papers())
    assert image.size == (256, 256)
    assert abs(found.centre - (128 + 128j)) < 6 and abs(found.axis - 128) < 16


def test_the_evidence_runs_from_one_command(train_command, random_backbones, tmp_path):
    (tmp_path / "mine.txt").touch()
    assert "something else" in train_command("evidence", "--out", tmp_path, code=1)
    train_command("evidence", "--out", tmp_path / "new", "--steps", 1, "--seeds", 0)
    report = json.loads((tmp_path / "new" / "report.json").read_text())
    errors = [row["picture_error"] for row in report["measures"]["recovery"]["rows"].values()]
    assert len(errors) == 5 and min(errors[:-1]) > 20 and errors[-1] == 0


@pytest.mark.parametrize("reverse", [False, True])
def test_the_papers_measures_run_on_prepared_data(
    train_command, people, tmp_path, random_backbones, reverse
):
    data, weights, out = tmp_path / "data", tmp_path / "w.safetensors", tmp_path / "report"
    for path in people.glob("*/*.png"):
        (tmp_path / "drawn" / path.parent.name).mkdir(parents=True, exist_ok=True)
        Image.open(path).convert("L").save(tmp_path / "drawn" / path.relative_to(people))
    folders = "--photos", people, "--caricatures", tmp_path / "drawn"
    train_command("prepare", *folders, "--test-share", 1, "--out", data)
    torch.manual_seed(0)
    config = IpganConfig(size=32, width=2, max_width=2, depth=1, reverse=reverse)
    save_model(Ipgan(config), weights)
    words = "evaluate", "--weights", weights, "--data", data, "--out", out, "--measures"
    printed = train_command(*words, "verification", "identification", "sifid")
    assert printed.strip() == (out / "report.md").read_text("utf-8").strip()
    rows = {
        k: v["rows"] for k, v in json.loads((out / "report.json").read_text())["measures"].items()
    }
    real = "real photos" if reverse else "real caricatures"
    for name in ("verification", "identification"):
        assert rows[name]["copy the input"]["percent"] == rows[name][real]["percent"] == 100
        assert rows[name]["model"]["percent"] < 80
    assert rows["sifid"]["model"]["mean"] > rows["sifid"]["copy the input"]["mean"]
    assert "--overwrite" in train_command(*words, "sifid", code=1)
    train_command(*words, "lpips", "--overwrite", "--limit", 1)
    assert np.isfinite(
        json.loads((out / "report.json").read_text())["measures"]["lpips"]["rows"]["model"]["mean"]
    )


def test_what_cannot_be_measured_is_named(train_command, tmp_path):
    photos, weights = tmp_path / "photos", tmp_path / "w.safetensors"
    photos.mkdir()
    (photos / "<b>notes.txt").write_text("hello")
    Image.open(EXAMPLES[1]).save(photos / "a.jpg")
    save_model(Warpgan(WarpganConfig(size=32, width=1)), weights)
    words = "evaluate", "--weights", weights, "--photos", photos, "--out", tmp_path, "--measures"
    assert "subfolder" in train_command(*words, "rank1", code=1)
    printed = train_command(*words, "folds", "gain", "lpips", "smile")
    assert "smile: It needs subfolders" in printed
    assert (
        "## folds" in printed and "gain: It needs three" in printed and "lpips: It needs" in printed
    )
    assert r"\<b>notes.txt" in printed
