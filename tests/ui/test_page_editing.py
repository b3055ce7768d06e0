"""Groups, dragged points and exports, in Chromium."""

import io
import zipfile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from ipgan import Settings, bundled
from ipgan.export.saved_settings import Document, dump_document
from ipgan.groups import draw_group, gather
from ipgan.layouts import LAYOUTS
from ipgan.pages import Page, draw_page

JAW = 3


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


def test_the_page_starts_on_the_subject_and_not_a_larger_face_that_is_cut_off(
    visit, artist, photos, tmp_path
):
    photo = tmp_path / "cut.png"
    astronaut, hopper = (Image.open(photos[name]) for name in ("astronaut", "hopper"))
    canvas = Image.new("RGB", (700, 480), "grey")
    canvas.paste(astronaut.crop((60, 0, 400, 340)), (150, 100))
    canvas.paste(hopper.crop((130, 0, 512, 480)), (490, 0))
    canvas.save(photo)
    subject = artist.draw(photo)
    assert subject.portrait.face == artist.find_faces(photo)[1]
    visit.upload(photo)
    visit.comes_to_show(subject.image)
    expect(visit.button("Face 2")).to_have_attribute("aria-pressed", "true")


def test_a_dragged_point_follows_the_mouse_survives_and_is_undone(visit, artist, portrait):
    page = visit.page
    visit.button("Reshape").click()
    visit.unfold("Export")
    page.evaluate("scrollTo(0, 0)")
    dot = visit.button(f"Point {JAW}")
    dot.hover()
    target = np.add(visit.centre(dot), (-8, 6))
    page.mouse.down()
    page.mouse.move(*target, steps=4)
    page.mouse.up()
    edits = visit.saved().settings.edits
    assert [point for point, *_ in edits] == [JAW]
    visit.comes_to_show(artist.draw(portrait, edits=edits).image)
    dot.scroll_into_view_if_needed()
    page.evaluate("scrollTo(0, 0)")
    assert visit.centre(dot) == pytest.approx(target, abs=2)

    visit.button("Oil").click()
    visit.number("alpha").fill("1.5")
    edited = artist.draw(portrait, style="oil", alpha=1.5, edits=edits).image
    visit.comes_to_show(edited)
    visit.button("Reset").click()
    visit.comes_to_show(artist.draw(portrait, style="oil", alpha=1.5).image)
    visit.button("Undo").click()
    visit.comes_to_show(edited)

    dot.press("ArrowDown")
    assert visit.saved().settings.edits[0] == pytest.approx(np.add(edits[0], (0, 0, 0.02)))
    dot.press("Control+z")
    assert visit.saved().settings.edits == edits
    visit.button("Example 2").click()
    expect(visit.button("Example 2")).to_have_attribute("aria-pressed", "true")
    assert visit.saved().settings.edits == ()


def test_a_point_is_dragged_by_touch_without_scrolling(open_tab):
    visit = open_tab(viewport={"width": 390, "height": 844}, is_mobile=True, has_touch=True)
    visit.button("Reshape").tap()
    dot = visit.button(f"Point {JAW}")
    dot.wait_for()
    x, y = visit.centre(dot)
    visit.swipe((x, y), (x, y - 20), (x, y - 40))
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
    page.get_by_label("Sticker", exact=True).check()
    visit.button("Download").click()
    expect(visit.toast).to_contain_text("JPEG cannot hold")
    page.get_by_label("PNG").check()
    assert exported().getchannel("A").getextrema() == (0, 255)
    page.get_by_label("Animation", exact=True).check()
    loop = exported()
    assert (loop.format, loop.info["loop"], loop.n_frames > 10) == ("GIF", 0, True)


def test_every_download_follows_export(visit, photos):
    page = visit.page
    visit.upload(photos["group"])
    visit.unfold("Export")
    for layout in LAYOUTS.values():
        expect(page.get_by_role("radio", name=layout.label, exact=True)).to_be_visible()
    expect(visit.button("Download all 2")).to_be_visible()
    visit.number("size").fill("200")
    expect(page.locator("#tools .hint")).to_have_text("Caricature, 200 px, 300 dpi.")
    picture = Image.open(io.BytesIO(visit.download(visit.button("Download PNG"))[1]))
    assert (picture.size, picture.info["dpi"]) == ((200, 200), pytest.approx((300, 300), abs=0.1))

    page.get_by_label("Sticker", exact=True).check()
    page.get_by_label("WebP").check()
    expect(visit.button("Download WebP")).to_be_visible()
    archive = zipfile.ZipFile(io.BytesIO(visit.download(visit.button("Download all 2"))[1]))
    assert archive.namelist() == ["sticker-1.webp", "sticker-2.webp"]
    sticker = Image.open(archive.open("sticker-2.webp"))
    assert (sticker.size, sticker.getchannel("A").getextrema()) == ((200, 200), (0, 255))


def test_each_face_keeps_its_own_shape_in_download_all(visit, artist, photos, difference):
    group = photos["group"]
    visit.upload(group)
    visit.button("Face 2").click()
    edits = visit.nudge(JAW)
    visit.number("alpha").fill("2")
    second = artist.draw(group, face=1, alpha=2, edits=edits).image
    visit.comes_to_show(second)
    visit.button("Face 1").click()
    expect(visit.number("alpha")).to_have_value("1")
    archive = zipfile.ZipFile(io.BytesIO(visit.download(visit.button("Download all 2"))[1]))
    for name, expected in zip(archive.namelist(), (artist.draw(group).image, second), strict=True):
        assert difference(Image.open(archive.open(name)), expected) < 0.05


def test_a_drag_is_in_the_whole_photo_on_its_own_face_alone(visit, photos, difference):
    def whole_photo():
        visit.button("Whole photo").click()
        visit.page.wait_for_selector("#stage [data-view=scene][aria-busy=false]")
        data = visit.download(visit.button("Download PNG"))[1]
        return visit.image(), Image.open(io.BytesIO(data))

    visit.upload(photos["group"])
    expect(visit.button("Face 2")).to_be_visible()
    plain = whole_photo()
    visit.button("Face 2").click()  # On the left.
    visit.nudge(JAW)
    visit.button("Face 1").click()
    for before, after in zip(plain, whole_photo(), strict=True):
        width, height = before.size
        halves = ((0, 0, width // 2, height), (width * 2 // 3, 0, width, height))
        left, right = (difference(before.crop(box), after.crop(box)) for box in halves)
        assert left > max(0.02, 5 * right)

    visit.unfold("Variations")
    visit.button("α 0.5").click()
    document = visit.saved()
    assert [document.settings_for(face).alpha for face in (0, 1)] == [0.5, 0.5]


def test_export_makes_groups_packs_and_pdfs(visit, artist, photos, difference):
    page = visit.page
    visit.upload(photos["group"])
    visit.unfold("Export")
    page.get_by_label("Group", exact=True).check()
    picture = Image.open(io.BytesIO(visit.download(visit.button("Download PNG"))[1]))
    assert difference(picture, draw_group(gather(artist, [photos["group"]]))) < 0.05
    page.get_by_label("PDF", exact=True).check()
    assert visit.download(visit.button("Download PDF"))[1].startswith(b"%PDF")
    page.get_by_label("Sticker pack").check()
    archive = zipfile.ZipFile(io.BytesIO(visit.download(visit.button("Download ZIP"))[1]))
    assert len(archive.namelist()) == 10


def test_saved_words_and_page_are_drawn(visit, artist, photos, tmp_path, difference):
    settings = Settings(caption="<i>Hi</i>", name="Zoë", font=bundled.FONT)
    document = Document(settings, export={"page": "4x6", "dpi": 60})
    (tmp_path / "card.json").write_text(dump_document(document))
    visit.upload(photos["hopper"])
    visit.unfold("Export")
    visit.load(tmp_path / "card.json")
    expect(visit.page.locator("#tools .hint")).to_have_text("Caricature, 4 × 6 in, 60 dpi.")
    picture = Image.open(io.BytesIO(visit.download(visit.button("Download PNG"))[1]))
    expected = draw_page([(artist.prepare(photos["hopper"]), settings)], Page("4x6", dpi=60))
    assert difference(picture, expected) < 0.05
