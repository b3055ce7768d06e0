"""The first screen and the galleries, in Chromium. Pictures are checked against the library's."""

import io
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

from ipgan import bundled, sheets
from ipgan.settings import FEATURES

# Clicks a button and types in a box, some tasks apart, as happens on a busy machine.
CLICK_AND_TYPE = """async ([button, box, text, tasks]) => {
    button.click();
    while (tasks--) await scheduler.yield();
    box.focus();
    box.value = text;
    box.dispatchEvent(new Event("input", {bubbles: true}));
}"""
# Counts the frames in which the picture is missing.
COUNT_BLANKS = """() => {
    window.blanks = 0;
    const picture = document.querySelector("#stage .picture");
    (function frame() {
        const seen = picture.naturalWidth && picture.checkVisibility({visibilityProperty: true});
        window.blanks += !seen || !picture.isConnected;
        requestAnimationFrame(frame);
    })();
}"""


def test_the_first_screen_is_a_finished_example_made_on_this_machine(visit, app, artist, portrait):
    visit.comes_to_show(artist.draw(portrait).image)
    expect(visit.page.locator("#styles img:visible")).to_have_count(len(artist.styles) + 5)
    for selector in ("#stage .picture", "#alpha", "#noise", "#styles .seeds", ".examples"):
        expect(visit.page.locator(selector)).to_be_in_viewport(ratio=1)
    expect(visit.page.locator(".examples button")).to_have_count(len(bundled.EXAMPLES))
    expect(visit.page.locator("#eyes")).to_be_hidden()
    name, data = visit.download(visit.button("Download PNG"))
    assert name == "caricature.png"
    assert Image.open(io.BytesIO(data)).size == (512, 512)
    assert all(url.startswith((app.url, "data:", "blob:")) for url in visit.requests)


def test_sliders_end_on_their_last_value_and_never_blank_the_picture(visit, artist, portrait):
    page = visit.page
    page.evaluate(COUNT_BLANKS)
    slider = page.locator("#alpha input[type=range]")
    box = slider.bounding_box()
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] / 3, y)
    page.mouse.down()
    page.mouse.move(box["x"], y, steps=8)
    page.mouse.move(box["x"] + box["width"] + 20, y, steps=20)
    visit.comes_to_show(artist.draw(portrait, alpha=3).image)  # Before the button is let go.
    page.mouse.up()
    for _ in range(10):
        slider.press("ArrowLeft")
    visit.number("noise").fill("0.7")
    visit.comes_to_show(artist.draw(portrait, alpha=2.5, noise=0.7).image)
    page.locator("#alpha .reset-button").click()
    visit.comes_to_show(artist.draw(portrait, noise=0.7).image)
    assert page.evaluate("blanks") == 0

    visit.number("alpha").fill("9")
    expect(visit.toast).to_have_text("alpha goes from 0 to 3.")
    visit.comes_to_show(artist.draw(portrait, alpha=3, noise=0.7).image)


def test_a_click_picks_a_style_a_dealt_seed_or_a_reference(visit, artist, portrait, photos):
    visit.button("Comic").press("Enter")
    visit.comes_to_show(artist.draw(portrait, style="comic").image)
    expect(visit.button("Comic")).to_have_attribute("aria-pressed", "true")

    visit.button("Deal new seeds").click()
    tile = visit.page.locator("#styles .seeds .tile").first
    seed = int(tile.inner_text().strip("#\n "))
    assert seed > 5
    thumbnail = artist.draw(portrait, style=seed, size=192).image
    visit.comes_to_show(thumbnail, "#styles .seeds .tile:first-child img")
    tile.click()
    visit.comes_to_show(artist.draw(portrait, style=seed).image)
    expect(visit.page.get_by_role("textbox", name="Style seed")).to_have_value(str(seed))

    visit.page.set_input_files("#styles input[type=file]", photos["notes"])
    expect(visit.toast).to_contain_text("not a JPEG")
    visit.page.set_input_files("#styles input[type=file]", bundled.EXAMPLES[1])
    visit.comes_to_show(artist.draw(portrait, style=bundled.EXAMPLES[1]).image)


def test_a_typed_seed_is_taken_or_explained(visit):
    box = visit.page.get_by_role("textbox", name="Style seed")
    message = visit.page.locator("#styles .mistake")
    box.press_sequentially("#777")
    assert visit.saved().settings.style == 777
    for text in ("1,000", "abc"):
        box.fill("")
        box.press_sequentially(text)
        expect(message).to_contain_text("whole number")
        assert visit.saved().settings.style == 777
    visit.button("Comic").click()
    expect(box).to_have_value("")
    expect(message).to_be_empty()


def test_a_number_typed_just_after_a_click_is_kept(visit, artist, portrait):
    box = visit.number("alpha")
    for tasks, style in enumerate(artist.styles[1:7]):
        button = visit.page.locator("#styles .named .tile").nth(1 + tasks).element_handle()
        alpha = 1.25 + tasks / 4
        visit.page.evaluate(CLICK_AND_TYPE, [button, box.element_handle(), f"{alpha:g}", tasks])
        visit.comes_to_show(artist.draw(portrait, style=style, alpha=alpha).image)
        assert float(box.input_value()) == alpha


def test_photos_come_by_upload_paste_drop_and_webcam(visit, artist, photos, tmp_path):
    page = visit.page
    Image.open(photos["hopper"]).save(tmp_path / "scan.tiff")  # Which Chromium cannot show.
    visit.upload(tmp_path / "scan.tiff")
    visit.comes_to_show(artist.draw(tmp_path / "scan.tiff").image)
    expect(page.locator("#photo .print img")).to_be_visible()
    for send, name in ((visit.paste, "astronaut"), (visit.drop, "hopper")):
        send(page.locator("h1"), photos[name])
        visit.comes_to_show(artist.draw(photos[name]).image)

    visit.button("Webcam").click()
    visit.button("Take the photo").click()
    expect(visit.toast).to_contain_text("No face")  # A test pattern.
    assert not page.evaluate("document.querySelector('video').srcObject.active")


def test_a_bad_photo_gets_a_sentence_and_the_photo_in_view_stays(visit, artist, photos):
    visit.upload(photos["hopper"])
    visit.comes_to_show(artist.draw(photos["hopper"]).image)
    edits = visit.nudge(3)
    for name, words in (("blank", "No face"), ("cut", "cut off"), ("notes", "not a JPEG")):
        visit.upload(photos[name])
        expect(visit.toast).to_contain_text(words)
    visit.comes_to_show(artist.draw(photos["hopper"], edits=edits).image)
    visit.button("Example 2").click()
    visit.comes_to_show(artist.draw(bundled.EXAMPLES[1]).image)


def test_a_poor_photo_is_drawn_with_its_warnings(visit, artist, portrait, photos):
    shown, poor = visit.page.locator("#photo .warnings"), artist.prepare(photos["tiny"])
    visit.upload(photos["tiny"])
    visit.comes_to_show(artist.draw(poor).image)
    expect(shown).to_be_visible()
    expect(shown).to_have_text(" ".join(poor.warnings))
    visit.button("Undo").click()
    expect(shown).to_have_text(" ".join(portrait.warnings))


def test_a_late_reply_for_an_earlier_photo_is_dropped(visit, artist, portrait, photos):
    held = []
    visit.page.route("**/upload*", lambda route: held.append(route))
    visit.upload(photos["hopper"])
    expect(visit.page.locator("#stage .opening")).to_be_visible()
    visit.button("Example 1").click()
    visit.comes_to_show(artist.draw(portrait).image)

    with visit.page.expect_response(lambda r: "open_photo" in (r.request.post_data or "")) as late:
        held[0].continue_()
    assert "id" in late.value.json()
    visit.button("Comic").click()
    visit.comes_to_show(artist.draw(portrait, style="comic").image)


def test_a_visit_carries_on_after_its_files_expire_and_the_network_drops(
    visit, app, artist, photos
):
    portrait = artist.prepare(photos["hopper"])
    visit.upload(photos["hopper"])
    visit.comes_to_show(artist.draw(portrait).image)
    uploads = list(app.temp.glob("ipgan-app-*/files/*/upload"))
    assert uploads
    for upload in uploads:
        shutil.rmtree(upload.parent)
    visit.number("alpha").fill("2")
    visit.comes_to_show(artist.draw(portrait, alpha=2).image)

    visit.page.context.set_offline(True)
    visit.number("alpha").fill("0.5")
    expect(visit.page.locator("#stage .problem")).to_contain_text("not answering")
    visit.page.context.set_offline(False)
    visit.comes_to_show(artist.draw(portrait, alpha=0.5).image)

    visit.page.context.set_offline(True)
    visit.upload(photos["astronaut"])
    expect(visit.toast).to_contain_text("not answering")
    visit.page.context.set_offline(False)
    visit.comes_to_show(artist.draw(photos["astronaut"], alpha=0.5).image)


def test_the_folded_controls_and_views_each_reach_the_picture(visit, artist, portrait):
    page = visit.page
    visit.unfold("Features")
    expect(page.locator("#features input[type=range]")).to_have_count(len(FEATURES))
    visit.number("nose").fill("1")
    visit.comes_to_show(artist.draw(portrait, nose=1).image)
    visit.button("Reset features").click()
    expect(visit.number("nose")).to_have_value("0")

    visit.unfold("Variations")
    expect(page.locator("#variations .noises .tile")).to_have_count(sheets.VARIATIONS)
    visit.button("Take 2").click()
    visit.button("α 1.5").click()
    expect(visit.number("alpha")).to_have_value("1.5")
    expect(visit.number("noise")).to_have_value(str(sheets.VARIATION_NOISE))
    expect(page.get_by_role("textbox", name="Noise seed")).to_have_value("2")
    visit.unfold("Variations")
    visit.unfold("Paint and backdrop")
    page.get_by_label("Pick a colour").fill("#2040ff")
    page.get_by_role("textbox", name="Style seed").fill("12345678901234567890")
    visit.number("strength").fill("0.8")
    result = artist.draw(
        portrait,
        alpha=1.5,
        noise=sheets.VARIATION_NOISE,
        noise_seed=2,
        backdrop="#2040ff",
        style=12345678901234567890,
        strength=0.8,
    )
    visit.comes_to_show(result.image)

    visit.button("Warp grid").click()
    visit.comes_to_show(result.overlay())
    visit.button("Compare").click()
    visit.comes_to_show(result.before(), "#stage .before")
    page.get_by_role("slider", name="Before and after").press("End")
    assert page.locator("#stage .seam").bounding_box()["x"] == pytest.approx(
        sum(page.locator("#stage .picture").bounding_box()[key] for key in ("x", "width")), abs=2
    )


def test_on_a_dark_phone_the_picture_is_sharp_and_stays_in_sight(open_tab, artist, portrait):
    screen = {"viewport": {"width": 360, "height": 740}, "device_scale_factor": 3}
    visit = open_tab(**screen, color_scheme="dark", is_mobile=True, has_touch=True)
    page = visit.page
    expect(page.locator("body")).to_contain_class("dark")
    page.wait_for_function("document.querySelector('#stage .picture').naturalWidth > 800")
    for name in ("Features", "Export", "Many photos at once"):
        visit.unfold(name)
    page.locator("#forehead").scroll_into_view_if_needed()
    expect(page.locator("#stage .picture")).to_be_in_viewport(ratio=1)
    past_the_edge = """[...document.querySelectorAll("#desk :is(button, input):not(.round)")]
        .filter((each) => each.getBoundingClientRect().right > 360).length"""
    assert page.evaluate(past_the_edge) == 0
