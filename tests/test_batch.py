import io
import shutil

import pytest
from PIL import Image

from ipgan import IpganError, Settings, batch, bundled
from ipgan.batch import draw_batch, list_photos, render
from ipgan.layouts import LAYOUTS
from ipgan.layouts.output import Output

SMALL = Settings(size=64)


def copies(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(bundled.EXAMPLES[0], folder / name)
    return [folder / name for name in names]


def written(outcomes):
    return [path.name for outcome in outcomes for path in outcome.files]


def test_no_two_photos_share_an_output(artist, tmp_path):
    photos = copies(tmp_path, "a.jpg", "a.png", "other/A.jpg", "a-2.jpg")
    outcomes = draw_batch(artist, photos, tmp_path / "out", SMALL, overwrite=True)
    assert written(outcomes) == ["a.png", "a-2.png", "A-3.png", "a-2-2.png"]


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


def test_a_folder_gives_its_images_whatever_their_names(tmp_path):
    wanted = copies(tmp_path, "IMG_1.JPG", "download", "z.heic")
    copies(tmp_path, "._IMG_1.JPG", "inner/b.jpg")
    (tmp_path / "notes.txt").write_text("not a photo")
    assert list_photos([tmp_path, wanted[0]]) == wanted


def test_empty_and_oversized_batches_are_refused(tmp_path, monkeypatch):
    with pytest.raises(IpganError, match="no photos"):
        list_photos([tmp_path])
    monkeypatch.setattr(batch, "MAX_BATCH", 2)
    copies(tmp_path, "a.jpg", "b.jpg", "c.jpg")
    with pytest.raises(IpganError, match="at most 2"):
        list_photos([tmp_path])


def test_each_layout_gives_its_own_picture(artist):
    made = {
        name: next(render(artist, bundled.EXAMPLES[1], SMALL, Output(name))) for name in LAYOUTS
    }
    assert len(set(made.values())) == len(LAYOUTS)
    sizes = {name: Image.open(io.BytesIO(data)).size for name, data in made.items()}
    assert sizes.items() >= {"scene": (512, 600), "strip": (320, 64), "compare": (128, 64)}.items()


@pytest.mark.parametrize(
    "values",
    [{"layout": "poster"}, {"face": -1}, {"face": True}, {"format": "gif"}, {"dpi": float("nan")}],
)
def test_a_bad_output_is_refused(values):
    with pytest.raises(IpganError, match=next(iter(values))):
        Output(**values)
