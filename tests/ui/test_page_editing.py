"""Groups, dragged points, exports and batches, in Chromium."""

import io
import zipfile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from ipgan import export

JAW = 3


def centre(locator):
    box = locator.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def saved(visit):
    return export.load_settings(visit.download(visit.button("Save settings"))[1])[0]


def test_a_group_gives_any_face_every_face_or_the_whole_photo(visit, artist, photos, difference):
    visit.upload(photos["group"])
    visit.button("Face 2").click()
    second = artist.draw(photos["group"], face=1).image
    visit.comes_to_show(second)

    archive = zipfile.ZipFile(io.BytesIO(visit.download(visit.button("Download all 2"))[1]))
    assert archive.namelist() == ["portrait-1.png", "portrait-2.png"]
    assert difference(Image.open(archive.open("portrait-2.png")), second) < 0.05

    visit.button("Whole photo").click()
    visit.page.wait_for_selector("#stage [data-view=scene]")
    preview = visit.image()
    scene = Image.open(io.BytesIO(visit.download(visit.button("Download PNG"))[1]))
    photo = Image.open(photos["group"])
    assert scene.size == photo.size
    near, far = (difference(preview, each.resize(preview.size)) for each in (scene, photo))
    assert near < far / 2


def test_a_dragged_point_follows_the_mouse_survives_and_is_undone(visit, artist, portrait):
    page = visit.page
    visit.button("Reshape").click()
    visit.unfold("Export")
    dot = visit.button(f"Point {JAW}")
    dot.hover()
    target = np.add(centre(dot), (-8, 6))
    page.mouse.down()
    page.mouse.move(*target, steps=4)
    page.mouse.up()
    edits = saved(visit).edits
    assert [point for point, *_ in edits] == [JAW]
    visit.comes_to_show(artist.draw(portrait, edits=edits).image)
    dot.scroll_into_view_if_needed()
    page.evaluate("scrollTo(0, 0)")
    assert centre(dot) == pytest.approx(target, abs=2)

    visit.button("Oil").click()
    visit.number("alpha").fill("1.5")
    edited = artist.draw(portrait, style="oil", alpha=1.5, edits=edits).image
    visit.comes_to_show(edited)
    visit.button("Reset").click()
    visit.comes_to_show(artist.draw(portrait, style="oil", alpha=1.5).image)
    visit.button("Undo").click()
    visit.comes_to_show(edited)

    dot.press("ArrowDown")
    assert saved(visit).edits[0] == pytest.approx(np.add(edits[0], (0, 0, 0.02)))
    dot.press("Control+z")
    assert saved(visit).edits == edits
    visit.button("Example 2").click()
    assert saved(visit).edits == ()


def test_a_point_is_dragged_by_touch_without_scrolling(open_tab):
    visit = open_tab(viewport={"width": 390, "height": 844}, is_mobile=True, has_touch=True)
    visit.button("Reshape").tap()
    dot = visit.button(f"Point {JAW}")
    dot.wait_for()
    x, y = centre(dot)
    finger = visit.page.context.new_cdp_session(visit.page)
    for kind, rise in (("touchStart", 0), ("touchMove", 20), ("touchMove", 40)):
        touch = {"type": kind, "touchPoints": [{"x": x, "y": y - rise}]}
        finger.send("Input.dispatchTouchEvent", touch)
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(dot).to_contain_class("moved")
    assert visit.page.evaluate("scrollY") == 0


def test_exports_follow_the_choices(visit):
    page = visit.page

    def exported():
        return Image.open(io.BytesIO(visit.download(visit.button("Download"))[1]))

    visit.unfold("Export")
    visit.number("size").fill("600")
    page.get_by_label("Print DPI").fill("150")
    page.get_by_label("JPEG").check()
    expect(page.locator("#saving")).to_contain_text("4.0 in")
    picture = exported()
    assert (picture.format, picture.size, picture.info["dpi"]) == ("JPEG", (600, 600), (150, 150))

    visit.number("size").fill("128")
    page.get_by_label("Sticker").check()
    visit.button("Download").click()
    expect(page.locator("#header .toast")).to_contain_text("JPEG cannot hold")
    page.get_by_label("PNG").check()
    assert exported().getchannel("A").getextrema() == (0, 255)
    page.get_by_label("Animation", exact=True).check()
    loop = exported()
    assert (loop.format, loop.info["loop"], loop.n_frames > 10) == ("GIF", 0, True)


def test_settings_redraw_the_same_picture_in_a_new_visit(visit, artist, photos, tmp_path):
    result = artist.draw(
        photos["group"],
        face=1,
        alpha=1.37,
        noise=0.5,
        noise_seed=2**70 + 1,
        jaw=0.4,
        style=photos["hopper"],
        edits=[(JAW, 0.05, 0.02)],
    )
    text = export.dump_settings(result.settings, 1)
    (tmp_path / "look.json").write_text(text)
    visit.upload(photos["group"])
    visit.unfold("Export")
    visit.page.set_input_files("#saving input[type=file]", tmp_path / "look.json")
    visit.comes_to_show(result.image)
    expect(visit.number("alpha")).to_have_value("1.37")
    visit.unfold("Features")
    expect(visit.number("jaw")).to_have_value("0.4")
    assert visit.download(visit.button("Save settings"))[1].decode() == text

    visit.page.set_input_files("#saving input[type=file]", photos["notes"])
    expect(visit.page.locator("#header .toast")).to_contain_text("not valid JSON")


def test_a_batch_takes_files_and_a_folder_and_reports_the_bad_one(
    visit, artist, photos, tmp_path, difference
):
    page = visit.page
    folder = tmp_path / "team"
    folder.mkdir()
    (folder / ".DS_Store").write_bytes(b"\0")
    Image.open(photos["astronaut"]).save(folder / "hopper.png")
    visit.button("Pencil").click()
    visit.unfold("Many photos at once")
    page.set_input_files("#batch-photos input[type=file]", [photos["hopper"], photos["cut"]])
    expect(page.locator("#batch-photos tr")).to_have_count(2)
    with page.expect_file_chooser() as chooser:
        visit.button("Add a folder").click()
    chooser.value.set_files(folder)
    expect(page.locator("#batch-photos tr")).to_have_count(3)

    data = visit.download(visit.button("Draw them all"))[1]
    assert visit.download(page.get_by_text("Download the ZIP again"))[1] == data
    assert page.get_by_label("Report").input_value().startswith("Drew 2 of 3 photos.\ncut.jpg: ")
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert archive.namelist() == ["hopper.png", "hopper-2.png", "errors.txt"]
    expected = artist.draw(photos["hopper"], style="pencil").image
    assert difference(Image.open(archive.open("hopper.png")), expected) < 0.05
