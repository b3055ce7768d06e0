"""`prepare`, on folders as people really have them."""

import json
import shutil
from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageDraw

from ipgan.bundled import EXAMPLES
from ipgan.faces import make_finder
from ipgan.images import open_photo
from train.data.dataset import Dataset
from train.data.folders import Source
from train.data.located import template

TEMPLATE = [(99.67, 121.11), (156.05, 120.80), (128.04, 153.18), (104.88, 186.18), (151.57, 185.93)]
COLOURS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0), (0, 255, 255)]
PEOPLE = ["Ada Lovelace", "Conan O'Brien, Jr.", "Renée_Z", "B. B. King"]


def add(root, person, stem, rng):
    """A picture with a dot on each of its five points, turned and scaled, and its 17 points."""
    turn = rng.uniform(0.7, 1.3) * np.exp(1j * rng.uniform(-0.5, 0.5))
    five = (np.array(TEMPLATE) @ [1, 1j] - (128 + 150j)) * turn + (150 + 140j)
    image = Image.new("RGB", (300, 280), "gray")
    for point, colour in zip(five, COLOURS, strict=True):
        ImageDraw.Draw(image).circle((point.real, point.imag), 7, colour)
    points = rng.uniform(0, 280, 17) + 0j
    points[[12, 14, 16]] = five[2:]
    points[8:12] = np.repeat(five[:2], 2) + np.array([-9, 9, -9, 9]) * turn
    for folder in ("OriginalImages", "FacialPoints"):
        (root / folder / person).mkdir(parents=True, exist_ok=True)
    image.save(root / "OriginalImages" / person / f"{stem}.jpg", quality=95)
    text = "".join(f"{point.real:e} {point.imag:e}\r\n" for point in points)
    (root / "FacialPoints" / person / f"{stem}.txt").write_bytes(text.encode())


@pytest.fixture
def web(tmp_path):
    rng = np.random.default_rng(0)
    for person in PEOPLE:
        for stem in ("P00001", "P00002", "C00001"):
            add(tmp_path / "web", person, stem, rng)
    return tmp_path / "web"


def people(dataset, split):
    return {item.person for item in dataset.items if item.split == split}


def test_webcaricature_is_aligned_and_halved_by_person(train_command, web, tmp_path):
    train_command("prepare", "--webcaricature", web, "--out", tmp_path / "data")
    dataset = Dataset.open(tmp_path / "data")
    assert Counter(item.domain for item in dataset.items) == {"photos": 8, "caricatures": 4}
    train, test = people(dataset, "train"), people(dataset, "test")
    assert (len(train), len(test), train & test) == (2, 2, set())
    for item in dataset.items:
        pixels = np.asarray(Image.open(dataset.folder / item.file)).astype(int)
        for place, colour in zip(TEMPLATE, COLOURS, strict=True):
            rows, columns = (np.abs(pixels - colour).sum(2) < 120).nonzero()
            assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(place, abs=1.2)


def test_the_split_follows_its_seed(train_command, web, tmp_path):
    splits = []
    for number, seed in enumerate((0, 0, 1, 2)):
        out = tmp_path / str(number)
        train_command("prepare", "--webcaricature", web, "--out", out, "--seed", seed, "--size", 16)
        splits.append(frozenset(people(Dataset.open(out), "test")))
    assert splits[0] == splits[1] and len(set(splits)) > 1


def test_each_file_left_out_is_reported_with_its_reason(train_command, web, tmp_path):
    images, points = (web / folder / PEOPLE[0] for folder in ("OriginalImages", "FacialPoints"))
    for number in range(2, 8):
        add(web, PEOPLE[0], f"C0000{number}", np.random.default_rng(number))
    for name in (".DS_Store", "._P00001.jpg", "Thumbs.db"):
        (images / name).write_bytes(b"\0\5\26\7")
    (points / "C00002.txt").unlink()
    (points / "C00003.txt").write_text("1 2\n3 4\n")
    (points / "C00004.txt").write_text("nan 0\n" * 17)
    (images / "C00005.jpg").write_bytes(b"<html>Not found</html>")
    shutil.copy(images / "C00001.jpg", images / "C00006.jpg")
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(images / "C00007.jpg").copy().save(images / "C00007.jpg", exif=exif)
    printed = train_command("prepare", "--webcaricature", web, "--out", tmp_path / "data")
    reasons = {".DS_Store": "hidden", "._P00001.jpg": "hidden", "Thumbs.db": "not named"}
    words = ("points file cannot", "17 lines", "do not mark", "", "copy of", "EXIF")
    reasons |= {f"C0000{number}.jpg": word for number, word in enumerate(words, 2)}
    left_out = json.loads((tmp_path / "data" / "dataset.json").read_text())["left_out"]
    assert set(left_out) == {str(images / name) for name in reasons}
    for name, word in reasons.items():
        reason = left_out[str(images / name)]
        assert word in reason and f"{name}: {reason}" in printed
    assert len(Dataset.open(tmp_path / "data").items) == 12


def test_warpgans_lists_decide_the_split(train_command, web, tmp_path):
    train, test = tmp_path / "train.txt", tmp_path / "test.txt"
    train.write_bytes(b"Ada_Lovelace/P00001.jpg 0\r\nAda_Lovelace/C00001.jpg 0\r\n")
    test.write_text("Renée_Z/P00002.jpg\n\nRenée_Z/P00009.jpg\n", "utf-8-sig")
    words = "prepare", "--webcaricature", web, "--train-list", train, "--test-list", test
    printed = train_command(*words, "--out", tmp_path / "data")
    dataset = Dataset.open(tmp_path / "data")
    assert (people(dataset, "train"), people(dataset, "test")) == ({"Ada_Lovelace"}, {"Renée_Z"})
    assert printed.count("in neither list") == 9 and "P00009.jpg: It is listed, but" in printed
    test.write_text("Ada_Lovelace/P00002.jpg\n")
    assert "in both lists" in train_command(*words, "--out", tmp_path / "more", code=1)


@pytest.fixture
def with_lists(train_command, web, tmp_path):
    """Prepare with a training list of these bytes; Ada is for test."""

    def run(content, code=0):
        train, test, out = tmp_path / "train.txt", tmp_path / "test.txt", tmp_path / "data"
        train.write_bytes(content)
        test.write_text("Ada_Lovelace/P00001.jpg\nAda_Lovelace/C00001.jpg\n")
        words = "--webcaricature", web, "--train-list", train, "--test-list", test, "--out", out
        printed = train_command("prepare", *words, code=code)
        assert out.exists() == (code == 0)
        return printed

    return run


@pytest.mark.parametrize("slash", ["/", "\\"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        ("", "utf-8"),
        ("", "cp1252"),
        ("\ufeff", "utf-16-le"),
        ("\ufeff", "utf-16-be"),
        ("", "utf-16-le"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(with_lists, tmp_path, mark, encoding, slash):
    text = "Renée_Z/P00001.jpg 0\r\n./B._B._King/C00001.jpg 1\r\n".replace("/", slash)
    with_lists((mark + text).encode(encoding))
    assert people(Dataset.open(tmp_path / "data"), "train") == {"Renée_Z", "B._B._King"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\r\n", "is empty"),
        (b"C:\\data\\B._B._King\\P00001.jpg", "lists none of the pictures. It begins with 'C:/"),
        ("B._B._King/P00001.jpg\nRenée_Z/P00001.jpg".encode("cp850"), "save it as UTF-8"),
    ],
)
def test_a_list_that_cannot_be_followed_names_the_cause(with_lists, content, cause):
    assert cause in with_lists(content, code=1)


def test_a_training_list_of_unusable_pictures_is_refused(with_lists, web):
    (web / "OriginalImages" / "Renée_Z" / "P00001.jpg").write_text("not a picture")
    assert "training list" in with_lists("Renée_Z/P00001.jpg".encode(), code=1)


def test_plain_folders_are_aligned_by_the_finder(train_command, tmp_path):
    photos, drawings = tmp_path / "photos" / "Grace H", tmp_path / "drawings"
    photos.mkdir(parents=True)
    drawings.mkdir()
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Secret camera"
    Image.open(EXAMPLES[1]).rotate(90, expand=True).save(photos / "a.jpg", exif=exif)
    Image.new("RGB", (90, 90), "white").save(photos / "blank.png")
    (photos / "loop").symlink_to(photos.parent)
    Image.open(EXAMPLES[0]).rotate(15).convert("L").save(drawings / "a.png")
    words = "--photos", photos.parent, "--caricatures", drawings, "--out", tmp_path / "data"
    assert "blank.png: No face" in train_command("prepare", *words)
    dataset = Dataset.open(tmp_path / "data")
    assert [(i.person, i.split) for i in dataset.items] == [("Grace_H", "train"), (None, "train")]
    for item in dataset.items:
        content = (dataset.folder / item.file).read_bytes()
        face = make_finder().largest(open_photo(content))[0]
        assert np.abs(face.five - template(256)).mean() < 5 and b"Secret" not in content


def test_loose_pictures_train_ipgan_but_warpgan_asks_for_people(
    train_command, fit_words, toy_data, tmp_path
):
    folders = (toy_data / "train" / domain / "001" for domain in ("photos", "caricatures"))
    words = "--photos", next(folders), "--caricatures", next(folders), "--aligned", "--size", 32
    printed = train_command("prepare", *words, "--out", tmp_path / "data")
    assert "train has 3 photos and 3 caricatures; test has 1 photos and 1" in printed
    train_command(*fit_words(tmp_path / "a", "--data", tmp_path / "data"))
    words = fit_words(tmp_path / "b", "--data", tmp_path / "data", preset="warpgan")
    assert "subfolder" in train_command(*words, code=1)
    train_command(*words, "--set", "identity=0")


def test_a_failure_leaves_nothing_and_a_full_folder_is_kept(train_command, web, tmp_path):
    (tmp_path / "empty").mkdir()
    words = "prepare", "--photos", tmp_path / "empty", "--out", tmp_path / "data"
    assert "None of the photos" in train_command(*words, code=1)
    assert "not empty" in train_command("prepare", "--webcaricature", web, "--out", web, code=1)
    assert "--webcaricature" in train_command(*words[:2], web, *words[3:], code=1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty", "web"]


def test_a_name_is_one_person_however_it_is_stored(tmp_path):
    names = ("Rene\u0301e Z/a.jpg", "Ren\u00e9e_Z/deeper/b.jpg")
    assert {Source(tmp_path, name).person for name in names} == {"Renée_Z"}
