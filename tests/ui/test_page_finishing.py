"""Bodies, words, pages and sticker packs, in Chromium, against the library's pictures."""

import io
import re
import zipfile

import pytest
from fontTools.ttLib import TTFont
from PIL import Image
from playwright.sync_api import expect

from ipgan import Settings, bundled
from ipgan.pages import Page, draw_page
from ipgan.settings import BODIES

MARKUP = '<img src=x onerror="window.ran=1"> & ${1}'


@pytest.fixture
def font(tmp_path):
    """The bundled font, with its A standing in for a character that it lacks."""
    face = TTFont(bundled.FONT)
    for table in face["cmap"].tables:
        if table.isUnicode():
            table.cmap[ord("猫")] = table.cmap[ord("A")]
    face.save(tmp_path / "mine.ttf")
    return tmp_path / "mine.ttf"


def test_a_body_is_picked_dressed_undone_and_kept(visit, artist, portrait):
    page = visit.page
    expect(visit.button("Chef")).to_be_hidden()
    visit.unfold("Paint and backdrop")
    visit.button("Original").click()
    visit.unfold("Body")
    expect(page.locator("#bodies .tile")).to_have_count(len(BODIES))
    thumbnail = artist.draw(portrait, body=BODIES[1], size=192).image
    visit.comes_to_show(thumbnail, "#bodies .tile:nth-child(2) img")

    visit.button("Chef").click()
    expect(visit.toast).to_contain_text("drawn backdrop")
    page.get_by_label("Clothes colour").fill("#2040ff")
    page.get_by_label("Build").select_option("broad")
    dressed = artist.draw(portrait, body="chef", clothes="#2040ff", build="broad").image
    visit.comes_to_show(dressed)
    page.reload()
    visit.comes_to_show(dressed)
    visit.unfold("Body")
    expect(page.get_by_label("Build")).to_have_value("broad")
    visit.button("Undo").click()
    expect(page.get_by_label("Build")).to_have_value("auto")
    visit.button("Their own").click()
    visit.comes_to_show(artist.draw(portrait, body="chef").image)


def test_words_stay_text_and_a_missing_glyph_asks_for_a_font(
    visit, artist, portrait, photos, font, tmp_path
):
    page = visit.page
    caption, name, bubble = (
        page.locator(f"#words [name={n}]") for n in ("caption", "name", "bubble")
    )
    visit.unfold("Words")
    caption.fill(MARKUP)
    name.press_sequentially("Zoë B")
    bubble.fill("Who,\nme?")
    words = {"caption": MARKUP, "name": "Zoë B"}
    visit.comes_to_show(artist.draw(portrait, **words, bubble="Who,\nme?").image)
    assert page.evaluate("window.ran") is None

    bubble.fill("猫")
    expect(page.locator("#stage .problem")).to_contain_text("lacks 猫 (U+732B)")
    page.set_input_files("#words input[type=file]", photos["notes"])
    expect(visit.toast).to_contain_text("TrueType")
    page.set_input_files("#words input[type=file]", font)
    picture = artist.draw(portrait, **words, bubble="猫", font=font).image
    visit.comes_to_show(picture)
    (tmp_path / "words.json").write_bytes(visit.save())

    visit.button("Remove the font").click()
    expect(page.locator("#stage .problem")).to_contain_text("lacks 猫")
    visit.button("Example 2").click()
    expect(name).to_have_value("")  # A name is one person's, and a caption the picture's.
    expect(caption).to_have_value(MARKUP)
    visit.load(tmp_path / "words.json")
    visit.comes_to_show(picture)
    page.reload()
    visit.comes_to_show(picture)


def test_a_page_is_shown_printed_and_saved_and_stickers_take_one_click(visit, artist, portrait):
    page = visit.page
    visit.unfold("Export")
    page.locator("#paper [name=page]").select_option(label="4 × 6 in")
    page.get_by_label("Orientation").select_option("landscape")
    page.get_by_label("Margin, mm").press_sequentially("2.5")
    page.get_by_label("PDF", exact=True).check()
    small = Page("4x6", "landscape", 2.5, dpi=128)
    visit.comes_to_show(draw_page([(portrait, Settings())], small))

    name, data = visit.download(visit.button("Download PDF"))
    box = re.search(rb"/MediaBox\s*\[\s*0 0 ([\d.]+) ([\d.]+)", data)
    assert (name, float(box[1]), float(box[2])) == ("caricature.pdf", 6 * 72, 4 * 72)
    paper = {"page": "4x6", "orientation": "landscape", "margin": 2.5}
    assert visit.saved().export == {"layout": "portrait", "format": "pdf", "dpi": 300, **paper}

    pack = zipfile.ZipFile(io.BytesIO(visit.download(visit.button("Download a sticker pack"))[1]))
    stickers = [Image.open(pack.open(each)) for each in pack.namelist()]
    assert len(stickers) >= 8
    assert {(each.format, each.size) for each in stickers} == {("WEBP", (512, 512))}

    page.locator("#paper [name=page]").select_option(label="None")
    visit.comes_to_show(artist.draw(portrait).image)
    assert not paper.keys() & visit.saved().export.keys()
