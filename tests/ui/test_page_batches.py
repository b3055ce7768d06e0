"""Many photos at once, in Chromium."""

import io
import re
import resource
import shutil
import zipfile
from contextlib import contextmanager
from urllib.parse import urlparse

import psutil
import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError
from PIL import Image
from playwright.sync_api import expect

from benchmarks.serving import serve
from ipgan.limits import MAX_BYTES


class Panel:
    def __init__(self, visit):
        self.visit, self.page = visit, visit.page
        self.rows = self.page.locator("#batch li")
        self.status = self.page.locator("#batch [role=status]")
        self.zone = self.page.locator("#batch .zone")
        visit.unfold("Many photos at once")

    def add(self, button, chosen):
        with self.page.expect_file_chooser() as chooser:
            self.visit.button(button).click()
        chooser.value.set_files(chosen)

    def archive(self, button="Draw them all"):
        return zipfile.ZipFile(io.BytesIO(self.visit.download(self.visit.button(button))[1]))

    def start_and_hold_the_second(self):
        """Returns the call that draws the second photo, which waits until it is let go."""
        calls = []

        def hold(route):
            if '"draw_batch"' in route.request.post_data:
                calls.append(route)
            if len(calls) != 2 or calls[-1] is not route:
                route.continue_()

        self.page.route("**/component_server/", hold)
        self.visit.button("Draw them all").click()
        expect(self.status).to_contain_text("Drawing 2 of")
        while len(calls) < 2:
            self.page.wait_for_timeout(50)
        return calls[1]


@pytest.fixture
def team(photos, tmp_path):
    (tmp_path / "team").mkdir()
    for name in "abc":
        shutil.copy(photos["hopper"], tmp_path / "team" / f"{name}.jpg")
    return tmp_path / "team"


@contextmanager
def no_room(app, size):
    """The app's writes fail past `size` bytes, as they do on a full disk."""
    process = psutil.Process(app.process.pid)
    before = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        process.rlimit(resource.RLIMIT_FSIZE, before)


def test_a_batch_keeps_subfolders_and_says_which_photo_gave_which_file(
    visit, artist, photos, tmp_path, difference
):
    folder = tmp_path / "team"
    (folder / "sub").mkdir(parents=True)
    (folder / ".DS_Store").write_bytes(b"\0")
    (folder / "notes.txt").write_text("hello")
    for name, photo in (
        ("anna.jpg", "hopper"),
        ("anna.png", "astronaut"),
        ("sub/<b>.jpg", "hopper"),
    ):
        shutil.copy(photos[photo], folder / name)
    with (folder / "huge.jpg").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    visit.button("Pencil").click()
    panel = Panel(visit)
    visit.drop(panel.zone, photos["cut"])
    expect(panel.rows).to_have_count(1)
    visit.drop(panel.zone, folder)
    expect(panel.rows).to_have_count(6)

    archive = panel.archive()
    gave = {
        "team/anna.jpg": "team/anna-2.png",
        "team/anna.png": "team/anna.png",
        "team/sub/<b>.jpg": "team/sub/<b>.png",
    }
    assert archive.namelist() == [*gave.values(), "contents.txt", "errors.txt"]
    assert archive.read("contents.txt").decode() == "".join(
        f"{a} -> {b}\n" for a, b in gave.items()
    )
    for photo, file in gave.items():
        expect(panel.rows.filter(has=visit.button(f"Remove {photo}"))).to_contain_text(f"→ {file}")
        expected = artist.draw(tmp_path / photo, style="pencil").image
        assert difference(Image.open(archive.open(file)), expected) < 0.05
    errors = "cut.jpg: .*cut off.*\nteam/huge.jpg: .*limit.*\nteam/notes.txt: It is not a photo.\n"
    assert re.fullmatch(errors, archive.read("errors.txt").decode())
    expect(panel.status).to_have_text("Drew 3 of 6 photos.")
    assert panel.archive("Download the ZIP again").namelist() == archive.namelist()


def test_adding_again_doubles_nothing_and_draws_after_the_uploads_expired(visit, app, team, photos):
    panel = Panel(visit)
    panel.add("Add a folder", team)
    first = panel.archive().namelist()
    for entry in app.temp.glob("ipgan-app-*/files/*"):
        shutil.rmtree(entry, ignore_errors=True)
    panel.add("Add a folder", team)
    for name in ("hopper", "astronaut"):  # Two people whose files have one name.
        (team.parent / name).mkdir()
        panel.add("Add photos", shutil.copy(photos[name], team.parent / name / "me.jpg"))
    expect(panel.rows).to_have_count(5)
    assert set(panel.archive().namelist()) == {*first, "me.png", "me (2).png"}


def test_a_poor_photos_warnings_are_in_the_list(visit, artist, photos):
    panel = Panel(visit)
    panel.add("Add photos", photos["tiny"])
    assert panel.archive().namelist() == ["tiny.png", "contents.txt"]
    expect(panel.rows).to_contain_text(artist.prepare(photos["tiny"]).warnings[0])


def test_a_stopped_batch_gives_what_it_drew(visit, team):
    panel = Panel(visit)
    panel.add("Add a folder", team)
    second = panel.start_and_hold_the_second()
    visit.button("Stop").click()
    with visit.page.expect_download() as download:
        second.continue_()
    archive = zipfile.ZipFile(download.value.path())
    assert archive.namelist() == ["team/a.png", "team/b.png", "contents.txt", "errors.txt"]
    assert archive.read("errors.txt") == b"team/c.jpg: The batch was stopped first.\n"
    expect(panel.status).to_have_text("Stopped. Drew 2 of 3 photos.")


def test_a_batch_stops_when_its_tab_goes(visit, app, client, team):
    earlier = set(app.temp.glob("ipgan-app-*/files/*/pictures/team/*"))
    panel = Panel(visit)
    panel.add("Add a folder", team)
    panel.start_and_hold_the_second()
    visit.page.on("dialog", lambda question: question.accept())
    visit.page.reload()
    expect(visit.toast).to_contain_text("add the batch's 3 files again")
    # In the time that another batch takes, this one would have got further.
    client.predict([handle_file(photo) for photo in team.iterdir()], api_name="/batch")
    drawn = set(app.temp.glob("ipgan-app-*/files/*/pictures/team/*")) - earlier
    assert {"a.png"} <= {path.name for path in drawn} <= {"a.png", "b.png"}


def test_a_batch_and_its_visit_carry_on_after_a_restart(open_tab, offline, artist, portrait, team):
    with serve(offline) as app:
        visit = open_tab(app.url)
        visit.button("Oil").click()
        visit.page.evaluate("window.neverReloaded = true")
        panel = Panel(visit)
        panel.add("Add a folder", team)
        second = panel.start_and_hold_the_second()
    second.continue_()
    expect(panel.status).to_contain_text("not answering")
    port = {"GRADIO_SERVER_PORT": str(urlparse(app.url).port)}
    with serve({**offline, **port}):
        expect(panel.status).to_have_text("Drew 3 of 3 photos.")
        names = panel.archive("Download the ZIP again").namelist()
        assert names == ["team/a.png", "team/b.png", "team/c.png", "contents.txt"]
        visit.comes_to_show(artist.draw(portrait, style="oil").image)
        assert visit.page.evaluate("neverReloaded")


def test_a_full_disk_is_named_without_a_path_of_the_servers(visit, app, client, team, photos):
    panel, cause = Panel(visit), "file too large"
    panel.add("Add a folder", team)
    with no_room(app, 1000):
        visit.button("Draw them all").click()
        expect(panel.status).to_have_text(
            f"The app cannot store the file: {cause}. Drew 0 of 3 photos."
        )
        visit.button("Download PNG").click()
        expect(visit.toast).to_have_text(f"The file cannot be written: {cause}.")

    small = team.parent / "small.jpg"
    Image.open(photos["hopper"]).reduce(2).save(small, quality=50)
    with no_room(app, small.stat().st_size + 1000):
        with pytest.raises(AppError, match=f"^The file cannot be written: {cause}.$"):
            client.predict(handle_file(small), api_name="/caricature")
        _, report = client.predict([handle_file(small)], api_name="/batch")
        assert report[0]["error"] == f"small.png cannot be written: {cause}."
