"""One app and one browser, shared by every test here."""

import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageFilter, ImageStat
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import serve
from ipgan import bundled
from ipgan.export.saved_settings import load_document

PATIENCE_MS = 120_000
NO_OTHER_HOST = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

# Loaded into the app's Python: it stops any attempt to reach another machine, and logs it.
OFFLINE = """
import sys

def check(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        address = arguments if event == "socket.getaddrinfo" else arguments[1]
        if isinstance(address, tuple) and address[0] not in ("127.0.0.1", "localhost"):
            print("Outside request:", address, file=sys.stderr, flush=True)
            raise OSError("offline")

sys.addaudithook(check)
"""

PASTE = """(target, [content, text]) => {
    const data = new DataTransfer();
    data.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], "image.png"));
    if (text) data.setData("text/plain", text);
    target.dispatchEvent(new ClipboardEvent("paste", {clipboardData: data, bubbles: true}));
}"""


@pytest.fixture(scope="session")
def offline(tmp_path_factory):
    folder = tmp_path_factory.mktemp("offline")
    (folder / "sitecustomize.py").write_text(OFFLINE)
    return {"PYTHONPATH": str(folder)}


@pytest.fixture(scope="session")
def shared_app(offline):
    with serve(offline) as served:
        yield served


@pytest.fixture
def app(shared_app):
    start = shared_app.log.stat().st_size
    yield shared_app
    assert b"Traceback" not in shared_app.log.read_bytes()[start:]


@pytest.fixture
def client(app, tmp_path):
    client = app.client(tmp_path / "downloads")
    yield client
    client.close()


@pytest.fixture(scope="session")
def photos(tmp_path_factory, group):
    """Paths by name: two people with a GPS tag, a group, a poor photo, and bad files."""
    folder = tmp_path_factory.mktemp("photos")
    exif = Image.Exif()
    exif[0x010F] = "SecretCam"
    exif[0x8825] = {1: "N", 2: (51.0, 30.0, 0.0)}
    for name, example in zip(("astronaut", "hopper"), bundled.EXAMPLES[:2], strict=True):
        Image.open(example).save(folder / f"{name}.jpg", exif=exif, quality=95)
    with Image.open(bundled.EXAMPLES[0]) as example:
        example.reduce(3).filter(ImageFilter.GaussianBlur(0.7)).save(folder / "tiny.png")
    group.save(folder / "group.png")
    Image.new("RGB", (96, 96), "teal").save(folder / "blank.png")
    (folder / "cut.jpg").write_bytes(bundled.EXAMPLES[0].read_bytes()[:3000])
    (folder / "notes.png").write_text("not a picture")
    return {path.stem: path for path in folder.iterdir()}


@pytest.fixture(scope="session")
def launch():
    """Starts a Chromium that reaches no other machine."""
    expect.set_options(timeout=PATIENCE_MS)
    flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream", NO_OTHER_HOST]
    with sync_playwright() as playwright:
        yield lambda **options: playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=flags, **options
        )


@pytest.fixture(scope="session")
def browser(launch):
    return launch()


class Visit:
    """One tab, and what a visitor does in it."""

    def __init__(self, context, url):
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.errors, self.requests = [], []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self.page.wait_for_selector("#stage [data-state=drawn]")
        self.toast = self.page.locator("#header .toast")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def unfold(self, name):
        self.page.locator("#folded summary", has_text=name).click()

    def upload(self, path):
        self.page.set_input_files("#photo input[type=file]", path)

    def load(self, path):
        self.page.set_input_files("#saving input[type=file]", path)

    def paste(self, target, path, text=None):
        target.evaluate(PASTE, [base64.b64encode(path.read_bytes()).decode(), text])

    def drop(self, target, *paths):
        """Files or folders, as they come from a file manager."""
        target.scroll_into_view_if_needed()
        x, y = self.centre(target)
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        session = self.page.context.new_cdp_session(self.page)
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": kind, "x": x, "y": y, "data": data})

    def swipe(self, *places):
        session = self.page.context.new_cdp_session(self.page)
        for index, (x, y) in enumerate(places):
            kind = "touchMove" if index else "touchStart"
            session.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def nudge(self, point):
        """Move a point of the face in view with the keyboard. Returns the edits that this gives."""
        self.button("Reshape").click()
        self.page.wait_for_selector("#stage [data-view=reshape][data-state=drawn][aria-busy=false]")
        self.button(f"Point {point}").press("Shift+ArrowDown")
        return ((point, 0, 0.08),)

    def save(self):
        """The bytes that Save settings gives."""
        if not self.button("Save settings").is_visible():
            self.unfold("Export")
        return self.download(self.button("Save settings"))[1]

    def saved(self):
        return load_document(self.save())

    @staticmethod
    def centre(locator):
        box = locator.bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def number(self, name):
        return self.page.locator(f"#{name} input[type=number]")

    def image(self, selector="#stage .picture"):
        source = self.page.locator(selector).get_attribute("src")
        return Image.open(io.BytesIO(base64.b64decode(source.split(",")[1])))

    def comes_to_show(self, expected, selector="#stage .picture"):
        """Wait until the picture is `expected`, sent as the app sends it."""
        from ipgan.ui.previews import data_url

        wanted = Image.open(io.BytesIO(base64.b64decode(data_url(expected).split(",")[1])))
        expect(self.page.locator(selector)).to_be_visible()
        for _ in range(PATIENCE_MS // 200):
            if same(self.image(selector), wanted) and self.at_rest():
                return
            self.page.wait_for_timeout(200)
        pytest.fail("The page never showed the expected picture.")

    def at_rest(self):
        return self.page.locator("#stage .stage").get_attribute("aria-busy") == "false"

    def download(self, button):
        with self.page.expect_download() as download:
            button.click()
        return download.value.suggested_filename, download.value.path().read_bytes()


def same(a, b):
    alike = (a.size, a.mode) == (b.size, b.mode)
    return alike and max(ImageStat.Stat(ImageChops.difference(a, b)).mean) < 0.05


@pytest.fixture
def open_tab(app, browser):
    visits = []

    def open_one(url=app.url, browser=browser, **options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options})
        visits.append(Visit(context, url))
        return visits[-1]

    yield open_one
    for visit in visits:
        visit.page.context.close()
    assert [error for visit in visits for error in visit.errors] == []


@pytest.fixture
def visit(open_tab):
    return open_tab()
