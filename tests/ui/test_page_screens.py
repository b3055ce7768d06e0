"""Phones, small windows, and what the page says of its controls, in Chromium."""

import numpy as np
import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
UNCOVERED = """(element) => {
    const {x, y, width, height} = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""
NOTE = "(element) => getComputedStyle(element, '::before').content"
BOXES = "(all) => all.map((each) => each.getBoundingClientRect().toJSON())"


def test_a_finger_on_a_slider_scrolls_the_page_or_moves_it_but_not_both(open_tab):
    visit = open_tab(**PHONE)
    page, track = visit.page, visit.page.locator("#alpha input[type=range]")
    page.evaluate("addEventListener('scrollend', () => (window.scrolled = true))")
    x, y = np.add(visit.centre(track), (80, 0))
    visit.swipe(*((x, y - rise) for rise in range(0, 60, 6)))
    page.wait_for_function("window.scrolled")
    expect(track).to_have_value("1")
    assert visit.saved().settings.alpha == 1

    page.evaluate("scrollTo(0, 0)")
    x, y = visit.centre(track)
    visit.swipe(*((x + across, y) for across in range(0, 190, 20)))
    expect(visit.number("alpha")).to_have_value("3")
    page.touchscreen.tap(x, y)
    expect(visit.number("alpha")).to_have_value("1.5")


def test_dots_stay_on_the_picture_and_leave_the_face_in_sight(open_tab, tmp_path):
    visit = open_tab(**PHONE)
    (tmp_path / "far.json").write_text('{"alpha": 3, "edits": [[3, -2, 2], [9, 2, 2]]}')
    visit.load(tmp_path / "far.json")
    expect(visit.toast).to_have_text("Settings loaded.")
    visit.button("Reshape").tap()
    expect(visit.button("Point 3")).to_be_visible()
    (picture,) = visit.page.locator("#stage .picture").evaluate_all(BOXES)
    dots = visit.page.locator("#stage .handles button").evaluate_all(BOXES)
    for dot in dots:
        assert picture["left"] <= dot["left"] < dot["right"] <= picture["right"]
        assert picture["top"] <= dot["top"] < dot["bottom"] <= picture["bottom"]
        assert dot["width"] < picture["width"] / 40


# A phone on its side, and a laptop at 200% zoom.
@pytest.mark.parametrize("size", [(844, 340), (640, 360)])
def test_in_a_low_window_download_and_the_sliders_are_in_reach_and_clear_of_toasts(open_tab, size):
    visit = open_tab(viewport=dict(zip(("width", "height"), size, strict=True)))
    page, button = visit.page, visit.button("Download PNG")
    visit.unfold("Features")
    for name in ("forehead", "alpha"):
        slider = page.locator(f"#{name} input[type=range]")
        slider.scroll_into_view_if_needed()
        for each in (slider, button, page.locator("#stage .picture")):
            expect(each).to_be_in_viewport(ratio=0.99)
            assert each.evaluate(UNCOVERED)
    visit.number("alpha").fill("9")
    expect(visit.toast).to_contain_text("alpha goes")
    toast = visit.toast.bounding_box()
    assert toast["y"] + toast["height"] < button.bounding_box()["y"]


def test_a_control_that_does_nothing_says_so(visit):
    page = visit.page

    def noted():
        names = ("noise", "features", "styles", "backdrops", "size", "dpi")
        return {name for name in names if page.locator(f"#{name}").evaluate(NOTE) != "none"}

    for name in ("Paint and backdrop", "Export"):
        visit.unfold(name)
    assert noted() == set()
    visit.button("Whole photo").click()
    assert noted() == {"backdrops", "size"}
    visit.button("Result").click()
    visit.number("alpha").fill("0")
    visit.number("strength").fill("0")
    page.get_by_label("Animation", exact=True).check()
    expect(visit.button("Download GIF")).to_be_visible()
    assert noted() == {"noise", "features", "styles", "dpi"}
