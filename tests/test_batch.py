import errno
import io
import os
import pickle
import shutil
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ipgan import IpganError, Settings, bundled
from ipgan.batch import draw_batch, find_photos, list_photos, listing, render
from ipgan.batch.naming import OutputNames, relative_name
from ipgan.errors import WriteError
from ipgan.faces import quality
from ipgan.io.files import write_bytes
from ipgan.layouts import LAYOUTS
from ipgan.layouts.output import Output

SMALL = Settings(size=64)


def copies(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(bundled.EXAMPLES[0], folder / name)
    return [folder / name for name in names]


def written(outcomes):
    return [path.name for outcome in outcomes for path in outcome.files]


def test_no_photo_takes_the_name_of_another(artist, tmp_path):
    photos = copies(tmp_path, "a.jpg", "a.png", "other/A.jpg", "a-2.jpg")
    outcomes = draw_batch(artist, photos, tmp_path / "out", SMALL, overwrite=True)
    assert written(outcomes) == ["a-3.png", "a.png", "A-4.png", "a-2.png"]


def test_outputs_keep_their_subfolders(artist, tmp_path):
    photos, out = copies(tmp_path, "1", "2", "3"), tmp_path / "out"
    names = ["2023/anna.jpg", "2024\\may\\anna.jpg", "../../ben.jpg"]
    outcomes = draw_batch(artist, photos, out, SMALL, names=names)
    assert [(outcome.name, outcome.files) for outcome in outcomes] == [
        ("2023/anna.jpg", (out / "2023/anna.png",)),
        ("2024/may/anna.jpg", (out / "2024/may/anna.png",)),
        ("ben.jpg", (out / "ben.png",)),
    ]
    assert len(list(tmp_path.rglob("*.png"))) == 3
    with pytest.raises(IpganError, match="2 names for 3 photos"):
        next(draw_batch(artist, photos, out, SMALL, names=names[:2]))


PIECES = ["a", "A", "-2", ".png", ".jpg", "/", "\\", "..", " ", "\0"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), max_size=8))
def test_any_names_give_distinct_paths_inside_the_folder(names):
    folder = Path("no such folder")
    paths = OutputNames(folder, [relative_name(name) for name in names], ".png", [], False)
    taken = [paths.take(index).relative_to(folder).as_posix() for index in range(len(names))]
    assert len({name.lower() for name in taken}) == len(names)
    for path in (kind(name) for name in taken for kind in (PurePosixPath, PureWindowsPath)):
        assert not path.anchor and ".." not in path.parts and "\0" not in str(path)
    for name, output in zip(names, taken, strict=True):
        assert output == name or output not in names


def test_a_full_disk_is_named_without_the_folder(artist, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(tmp_path))

    photos = copies(tmp_path, "a.jpg")
    monkeypatch.setattr(os, "fsync", full)
    (outcome,) = draw_batch(artist, photos, tmp_path, SMALL, names=["team/a.jpg"])
    assert outcome.error == "team/a.png cannot be written: no space left on device."
    assert not outcome.files and not list((tmp_path / "team").iterdir())
    with pytest.raises(WriteError) as caught:
        write_bytes(tmp_path / "b.png", b"picture")
    error = pickle.loads(pickle.dumps(caught.value))  # As from a ZeroGPU worker.
    assert str(error) == f"{tmp_path / 'b.png'} cannot be written: no space left on device."
    assert error.naming("The picture") == "The picture cannot be written: no space left on device."


def test_a_batch_draws_nothing_after_it_is_closed(artist, tmp_path):
    outcomes = draw_batch(artist, copies(tmp_path, "a.jpg", "b.jpg"), tmp_path / "out", SMALL)
    next(outcomes)
    outcomes.close()
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.png"]


def test_earlier_outputs_stay_unless_asked_and_inputs_always(artist, tmp_path):
    photos = copies(tmp_path, "a.png")
    assert written(draw_batch(artist, photos, tmp_path, SMALL)) == ["a-2.png"]
    assert written(draw_batch(artist, photos, tmp_path, SMALL)) == ["a-3.png"]
    assert written(draw_batch(artist, photos, tmp_path, Settings(size=80), overwrite=True)) == [
        "a-2.png"
    ]
    assert Image.open(tmp_path / "a-2.png").size == (80, 80)
    assert photos[0].read_bytes() == bundled.EXAMPLES[0].read_bytes()


def test_a_reference_style_is_an_input_too(artist, tmp_path):
    photo, reference = copies(tmp_path, "in/a.jpg", "a.png")
    settings = Settings(size=64, style=reference)
    assert written(draw_batch(artist, [photo], tmp_path, settings, overwrite=True)) == ["a-2.png"]


def test_bad_files_are_reported_and_the_rest_go_on(artist, tmp_path):
    (tmp_path / "empty.jpg").touch()
    Image.new("RGB", (60, 60)).save(tmp_path / "wall.png")
    photos = [tmp_path / "empty.jpg", tmp_path / "wall.png", *copies(tmp_path, "é" * 125 + ".jpg")]
    empty, wall, good = draw_batch(artist, photos, tmp_path / "out", SMALL)
    assert "empty" in empty.error and "No face" in wall.error and good.error is None
    assert list((tmp_path / "out").iterdir()) == list(good.files)


def test_a_bad_style_stops_the_batch_before_it_starts(artist, tmp_path):
    with pytest.raises(IpganError, match="not a style"):
        next(draw_batch(artist, copies(tmp_path, "a.jpg"), tmp_path, Settings(style="crayon")))


def test_all_faces_are_numbered_as_they_are_picked(artist, group, tmp_path):
    group.save(tmp_path / "us.png")
    (outcome,) = draw_batch(artist, [tmp_path / "us.png"], tmp_path, SMALL, Output(face="all"))
    assert written([outcome]) == ["us-face0.png", "us-face1.png"]
    for index, path in enumerate(outcome.files):
        assert Image.open(path).tobytes() == artist.draw(group, SMALL, face=index).image.tobytes()


def test_warnings_stay_with_their_photo_and_face(artist, group, tmp_path):
    group.reduce(2).save(tmp_path / "us.png")
    photos = [tmp_path / "us.png", *copies(tmp_path, "a.jpg")]
    poor, good = draw_batch(artist, photos, tmp_path / "out", SMALL, Output(face="all"))
    assert f"Face 1: {quality.SMALL}" in poor.warnings
    assert f"Face 0: {quality.SMALL}" not in poor.warnings
    assert (len(poor.files), poor.error, good.warnings) == (2, None, ())


def test_a_folder_gives_its_images_whatever_their_names(tmp_path):
    wanted = copies(tmp_path, "IMG_1.JPG", "download", "z.heic")
    copies(tmp_path, "._IMG_1.JPG", "inner/b.jpg")
    (tmp_path / "notes.txt").write_text("not a photo")
    assert list_photos([tmp_path, wanted[0]]) == wanted


def test_every_file_in_a_tree_is_a_photo_or_skipped_for_a_reason(tmp_path, monkeypatch):
    wanted = copies(tmp_path, "a.jpg", "b/c/d.jpg", "b/e")
    copies(tmp_path, "out/a.png", ".trash/x.jpg", "b/._e", "locked/y.jpg")
    (tmp_path / "b/notes.txt").write_text("not a photo")
    (tmp_path / "b/up").symlink_to(tmp_path)
    iterdir = Path.iterdir

    def guarded(folder):  # Permissions do not stop root.
        if folder.name == "locked":
            raise PermissionError(errno.EACCES, "Permission denied")
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", guarded)
    found = find_photos([tmp_path, wanted[1]], out=tmp_path / "out")
    assert found.photos == wanted
    assert [name.as_posix() for name in found.names] == ["a.jpg", "b/c/d.jpg", "b/e"]
    assert {path.name: why for path, why in found.skipped.items()} == {
        ".trash": "it is hidden",
        "notes.txt": "it is not a photo in a format that can be read",
        "up": "it is a link to a folder",
        "locked": "it cannot be read: permission denied",
        "out": "it is the output folder",
    }


def test_empty_and_oversized_batches_are_refused(tmp_path, monkeypatch):
    with pytest.raises(IpganError, match="no photos"):
        list_photos([tmp_path])
    monkeypatch.setattr(listing, "MAX_BATCH", 2)
    copies(tmp_path, "a.jpg", "b.jpg", "c.jpg")
    with pytest.raises(IpganError, match="at most 2"):
        list_photos([tmp_path])


def test_each_layout_gives_its_own_picture(artist):
    made = {
        name: next(render(artist, bundled.EXAMPLES[1], SMALL, Output(name))) for name in LAYOUTS
    }
    assert len(set(made.values())) == len(LAYOUTS)
    del made["stickers"]  # A ZIP.
    sizes = {name: Image.open(io.BytesIO(data)).size for name, data in made.items()}
    assert sizes.items() >= {"scene": (512, 600), "strip": (320, 64), "compare": (128, 64)}.items()


@pytest.mark.parametrize(
    "values",
    [{"layout": "poster"}, {"face": -1}, {"face": True}, {"format": "gif"}, {"dpi": float("nan")}],
)
def test_a_bad_output_is_refused(values):
    with pytest.raises(IpganError, match=next(iter(values))):
        Output(**values)
