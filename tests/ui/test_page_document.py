"""A visit's document, in Chromium: its history, a reload, settings files, and accidents."""

import io
import os
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from ipgan import Settings, cli, export

JAW = 3
STORED = """async () => [
    localStorage.length, (await indexedDB.databases()).length, (await caches.keys()).length,
    document.cookie,
]"""


def forget_uploads(app):
    for upload in app.temp.glob("ipgan-app-*/files/*/upload"):
        shutil.rmtree(upload.parent)


def test_one_history_undoes_and_redoes_every_kind_of_change(visit, artist, photos):
    page, stages = visit.page, [visit.save()]
    visit.upload(photos["group"])
    expect(visit.button("Face 2")).to_be_visible()
    stages.append(visit.save())

    def slide():
        x, y = visit.centre(page.locator("#alpha input[type=range]"))
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 400, y, steps=10)
        page.mouse.up()
        visit.comes_to_show(artist.draw(photos["group"], face=1, alpha=3).image)

    def sticker():
        page.get_by_label("Sticker", exact=True).check()
        expect(page.locator("#tools .hint")).to_contain_text("Sticker")

    oil, second = visit.button("Oil").click, visit.button("Face 2").click
    for change in (second, slide, oil, sticker, lambda: visit.nudge(JAW)):
        page.evaluate("scrollTo(0, 0)")
        change()
        stages.append(visit.save())
    assert len(set(stages)) == len(stages)

    for stage in stages[-2::-1]:
        visit.button("Undo").click()
        assert visit.save() == stage
    expect(visit.button("Undo")).to_be_disabled()
    expect(visit.number("alpha")).to_have_value("1")
    expect(page.get_by_label("Sticker", exact=True)).not_to_be_checked()
    for _ in stages[1:]:
        page.keyboard.press("Control+Shift+z")
    assert visit.save() == stages[-1]
    expect(visit.button("Redo")).to_be_disabled()


def test_a_reload_keeps_the_visit_and_its_history_even_if_the_app_forgot(
    visit, app, artist, photos
):
    page, group = visit.page, photos["group"]
    visit.upload(group)
    visit.button("Face 2").click()
    page.set_input_files("#styles input[type=file]", photos["hopper"])
    expect(visit.button("Your own")).to_have_attribute("aria-pressed", "true")
    edits = visit.nudge(JAW)
    visit.number("alpha").fill("2")
    look = {"face": 1, "style": photos["hopper"], "edits": edits}
    picture = artist.draw(group, alpha=2, **look).image
    visit.comes_to_show(picture)

    forget_uploads(app)
    page.reload()
    visit.comes_to_show(picture)
    expect(visit.number("alpha")).to_have_value("2")
    expect(visit.button("Reshape")).to_have_attribute("aria-pressed", "true")
    visit.button("Undo").click()
    visit.comes_to_show(artist.draw(group, **look).image)
    assert page.evaluate(STORED) == [0, 0, 0, ""]


def test_a_photo_too_large_for_the_tab_comes_from_the_app_or_is_asked_for(
    visit, app, artist, photos, tmp_path
):
    large = tmp_path / "large.jpg"
    large.write_bytes(photos["hopper"].read_bytes() + bytes(6_000_000))
    visit.upload(large)
    visit.comes_to_show(artist.draw(large).image)
    picture = artist.draw(large, edits=visit.nudge(JAW)).image
    visit.page.reload()
    visit.comes_to_show(picture)

    visit.page.goto("about:blank")  # Where nothing uploads it again.
    forget_uploads(app)
    visit.page.goto(app.url)
    expect(visit.page.locator("#stage .problem")).to_contain_text("choose it again")
    visit.upload(large)
    visit.comes_to_show(picture)


def test_saved_settings_redraw_the_picture_in_the_cli_and_a_new_visit(
    open_tab, artist, photos, tmp_path, difference
):
    first, group, file = open_tab(), photos["group"], tmp_path / "look.json"
    first.upload(group)
    expect(first.button("Face 2")).to_be_visible()
    pictures = [artist.draw(group, edits=first.nudge(JAW + 1)).image]
    first.button("Face 2").click()
    edits = first.nudge(JAW)
    first.number("alpha").fill("1.5")
    pictures.append(artist.draw(group, face=1, alpha=1.5, edits=edits).image)
    first.comes_to_show(pictures[1])
    file.write_bytes(first.save())
    first.page.close()

    out = tmp_path / "out.png"
    assert cli.main(["draw", str(group), "-o", str(out), "--settings", str(file)]) == 0
    assert difference(Image.open(out), pictures[1]) < 0.05

    visit = open_tab()
    visit.load(file)
    expect(visit.toast).to_contain_text("Choose the photo")
    assert (visit.saved().settings.alpha, visit.saved().settings.edits) == (1.5, ())
    visit.upload(group)
    visit.comes_to_show(pictures[1])
    visit.button("Face 1").click()
    visit.comes_to_show(pictures[0])

    copy = io.BytesIO()
    Image.open(group).save(copy, "bmp")
    (tmp_path / "copy.bmp").write_bytes(copy.getvalue())
    visit.page.evaluate("addEventListener('pagehide', () => sessionStorage.clear())")
    visit.page.reload()
    expect(visit.button("Example 1")).to_have_attribute("aria-pressed", "true")
    visit.upload(tmp_path / "copy.bmp")
    expect(visit.button("Face 2")).to_be_visible()
    visit.load(file)
    visit.button("This is that photo").click()
    visit.comes_to_show(pictures[1])


def test_settings_that_name_no_photo_go_to_this_one_or_the_next(visit, artist, photos, tmp_path):
    changes = {"alpha": 1.37, "noise": 0.5, "noise_seed": 2**70 + 1, "jaw": 0.4}
    settings = Settings(**changes, style=photos["hopper"], edits=[(JAW, 0.05, 0.02)])
    picture = artist.draw(photos["group"], settings, face=1).image
    text = export.dump_settings(settings, 1).replace('"ipgan_settings": 2', '"ipgan_settings": 1')
    (tmp_path / "look.json").write_text(text)
    visit.load(tmp_path / "look.json")
    expect(visit.toast).to_contain_text("no face 2")
    visit.upload(photos["group"])
    visit.comes_to_show(picture)
    expect(visit.number("alpha")).to_have_value("1.37")
    assert {name: getattr(visit.saved().settings, name) for name in changes} == changes

    visit.button("Face 1").click()
    visit.nudge(JAW + 1)
    before = visit.save()
    visit.load(tmp_path / "look.json")
    visit.comes_to_show(picture)
    visit.button("Undo").click()
    assert visit.save() == before

    visit.load(photos["notes"])
    expect(visit.toast).to_contain_text("not valid JSON")
    assert visit.save() == before


def test_a_body_in_loaded_settings_is_shown_and_kept(visit, artist, photos, tmp_path):
    settings = Settings(body="chef", clothes="teal", build="broad")
    (tmp_path / "chef.json").write_text(export.dump_settings(settings))
    visit.load(tmp_path / "chef.json")
    visit.upload(photos["hopper"])
    visit.comes_to_show(artist.draw(photos["hopper"], settings).image)
    saved = visit.saved().settings
    assert (saved.body, saved.clothes, saved.build) == ("chef", "#008080", "broad")


def test_a_drop_or_paste_does_what_its_file_and_place_say(visit, artist, photos, tmp_path):
    page, photo = visit.page, photos["hopper"]
    visit.upload(photo)
    visit.comes_to_show(artist.draw(photo).image)
    edits = visit.nudge(JAW)
    (tmp_path / "look.json").write_bytes(visit.save())
    page.evaluate("scrollTo(0, 0)")

    visit.drop(visit.button("Your own"), photos["astronaut"])
    visit.comes_to_show(artist.draw(photo, edits=edits, style=photos["astronaut"]).image)
    visit.drop(page.locator("h1"), tmp_path / "look.json")
    visit.comes_to_show(artist.draw(photo, edits=edits).image)

    visit.paste(visit.number("alpha"), photos["astronaut"], text="2")
    visit.paste(visit.number("alpha"), photos["astronaut"])
    expect(visit.toast).to_contain_text("click outside the box")
    visit.button("Oil").click()
    visit.comes_to_show(artist.draw(photo, edits=edits, style="oil").image)


@pytest.fixture
def display():
    """A real X server's environment. Playwright's own mouse never drags a picture."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield {**os.environ, "DISPLAY": f":{server.stdout.readline().strip()}"}
        server.terminate()


def test_a_click_that_slips_still_picks_the_style(display, launch, open_tab, artist, portrait):
    with launch(headless=False, env=display) as browser:
        visit = open_tab(browser=browser)
        page, tile = visit.page, visit.button("Comic")
        expect(tile.locator("img")).to_be_visible()

        def mouse(*words):
            subprocess.run(["xdotool", *map(str, words)], env=display, check=True)

        page.evaluate(
            "addEventListener('mousemove', (e) => (window.seen = [e.clientX, e.clientY]))"
        )
        mouse("mousemove", 600, 500)
        corner = (600, 500) - np.array(page.wait_for_function("window.seen").json_value())
        x, y = (corner + visit.centre(tile)).astype(int)
        mouse("mousemove", x, y, "mousedown", 1)
        for slip in range(2, 14, 2):
            mouse("mousemove", x + slip, y, "sleep", 0.05)
        mouse("mouseup", 1)
        visit.comes_to_show(artist.draw(portrait, style="comic").image)
