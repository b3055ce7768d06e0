"""The Group view, in Chromium. Pictures are checked against the library's."""

import io
import json

from PIL import Image
from playwright.sync_api import expect

from ipgan import bundled, cli
from ipgan.export.saved_settings import fingerprint
from ipgan.groups import Member, draw_group, gather

PAST_THE_EDGE = """[...document.querySelectorAll("#desk :is(button, input, select, textarea)")]
    .filter((each) => !each.matches(".round") && each.getBoundingClientRect().right > 360).length"""


def test_people_are_added_shaped_reordered_removed_and_saved(
    open_tab, artist, photos, tmp_path, difference
):
    visit, files = open_tab(), [photos["group"], photos["hopper"]]
    page, heading = visit.page, visit.page.locator("#people .heading h2")

    def drawn(*members):
        return draw_group(gather(artist, files, members=members))

    visit.upload(files[0])
    expect(visit.button("Face 2")).to_be_visible()
    expect(heading).to_be_hidden()
    visit.button("Group").click()
    expect(heading).to_have_text("A group of 2")
    page.set_input_files("#people input[type=file]", [photos["blank"], files[1]])
    expect(heading).to_have_text("A group of 3")
    expect(visit.toast).to_contain_text("Photo 1: No face")

    visit.unfold("Words")
    page.locator("#words [name=name]").fill("<b>Gran")
    expect(page.locator("#people .members .tile").last).to_have_text("<b>Gran")
    visit.number("alpha").fill("2")
    visit.button("Move earlier").click()
    visit.button("Member 1").click()
    expect(visit.number("alpha")).to_have_value("1")
    visit.unfold("Body")
    visit.button("Chef").click()
    visit.unfold("Body")
    edits = visit.nudge(3)
    visit.button("Group").click()
    left = Member(0, 1, {"body": "chef", "edits": edits})
    gran, right = Member(1, 0, {"name": "<b>Gran", "alpha": 2}), Member(0, 0)
    picture = drawn(left, gran, right)
    visit.comes_to_show(picture)

    visit.button("Member 3").click()
    visit.button("Remove").click()
    visit.comes_to_show(drawn(left, gran))
    expect(visit.button("Add face 1")).to_be_visible()
    page.reload()
    expect(heading).to_have_text("A group of 2")
    visit.button("Undo").click()
    visit.comes_to_show(picture)
    data = visit.download(visit.button("Download PNG"))[1]
    assert difference(Image.open(io.BytesIO(data)), picture) < 0.05

    saved, out = tmp_path / "group.json", tmp_path / "out.png"
    saved.write_bytes(visit.save())
    visit.button("Result").click()
    visit.comes_to_show(artist.draw(files[0], face=0).image)
    page.close()
    assert cli.main(["draw", *map(str, files), "-o", str(out), "--settings", str(saved)]) == 0
    assert difference(Image.open(out), picture) < 0.05

    visit = open_tab()
    visit.load(saved)
    expect(visit.toast).to_contain_text("Add the 2 photos")
    visit.drop(visit.page.locator("h1"), *files[::-1])
    visit.comes_to_show(picture)


def test_on_a_phone_a_thirteenth_person_gets_a_message(open_tab, tmp_path):
    crowd = Image.new("RGB", (1280, 256))
    for place, example in enumerate(bundled.EXAMPLES[2:7]):
        crowd.paste(Image.open(example).resize((256, 256)), (256 * place, 0))
    crowd.save(tmp_path / "crowd.png")
    eight = [{"photo": fingerprint(path.read_bytes())} for path in bundled.EXAMPLES[:8]]
    for name, group in (("eight", eight), ("sixteen", 2 * eight)):
        text = json.dumps({"group": group, "export": {"layout": "group"}})
        (tmp_path / f"{name}.json").write_text(text)

    visit = open_tab(viewport={"width": 360, "height": 740}, is_mobile=True, has_touch=True)
    heading = visit.page.locator("#people .heading h2")
    visit.load(tmp_path / "sixteen.json")
    expect(visit.toast).to_contain_text("this one has 16")
    visit.load(tmp_path / "eight.json")
    expect(heading).to_have_text("A group of 8")
    visit.upload(tmp_path / "crowd.png")
    expect(visit.toast).to_contain_text("up to 12 people, so 1 face stayed out")
    expect(heading).to_have_text("A group of 12")
    visit.button("Add face 1").tap()
    expect(visit.toast).to_have_text("A group holds up to 12 people; remove someone to make room.")
    visit.button("Remove").tap()
    expect(heading).to_have_text("A group of 11")
    visit.button("Add face 1").tap()
    expect(heading).to_have_text("A group of 12")
    visit.page.wait_for_selector("#stage [data-state=drawn][aria-busy=false]")
    for name in ("Body", "Words", "Export"):
        visit.unfold(name)
    assert visit.page.evaluate(PAST_THE_EDGE) == 0
