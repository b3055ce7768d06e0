"""What docs/privacy.md promises."""

import logging
import os
import shutil
import stat
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import gradio
import httpx
import psutil
import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError
from packaging.requirements import Requirement
from packaging.version import Version
from PIL import Image

from benchmarks.load import PageClient
from benchmarks.serving import serve
from ipgan import bundled
from ipgan.ui.photo_cache import PhotoCache
from ipgan.ui.storage import ExpiredError, Storage, private_storage

http = httpx.Client(timeout=300)
ROOT = Path(__file__).parents[2]

# The app, as if a new Gradio had renamed what it keeps to itself.
RENAMED = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from ipgan.ui import guard, launch

guard.GuardedBlocks.renew_waiting = lambda self: self._renamed_queue
guard.GuardedBlocks.forget_swept = lambda self: self._renamed_files
launch()
"""


@pytest.fixture
def website():
    """A site on loopback, and the paths that were asked of it."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/face.jpg", asked
        server.shutdown()


def test_the_app_listens_on_loopback_and_calls_nobody(app, client, photos):
    client.predict(handle_file(photos["hopper"]), size=64, api_name="/caricature")
    sockets = psutil.Process(app.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert "Outside request" not in app.log.read_text()
    assert client.config["analytics_enabled"] is False
    assert http.get(f"{app.url}monitoring").status_code == 403


def test_no_url_is_fetched(app, client, photos, website):
    url, asked = website
    link = {"path": url, "meta": {"_type": "gradio.FileData"}}
    for name in ("photo", "style", "alpha"):
        with pytest.raises(AppError, match="fetches no URL"):
            client.predict(
                **{"photo": handle_file(photos["hopper"]), name: link}, api_name="/caricature"
            )
    for route in ("file=", "file/", "proxy="):
        assert "fetches no URL" in http.get(f"{app.url}gradio_api/{route}{url}").text
    assert "error" in PageClient(app.url).call("picture", {"photo": url, "view": "portrait"})
    assert asked == []


def test_a_name_is_never_opened_as_a_path(app, client, photos):
    path, page = str(photos["hopper"]), PageClient(app.url)
    with pytest.raises(AppError, match="handle_file"):
        client.predict(path, api_name="/caricature")
    with pytest.raises(AppError, match="never uploaded"):
        client.predict({"path": path}, api_name="/caricature")
    with pytest.raises(AppError, match="is not a style"):
        client.predict(handle_file(path), style=path, api_name="/caricature")
    upload = page.upload(photos["hopper"].read_bytes())
    assert "image" in page.call("photo", {"photo": upload})
    for name in (path, f"{Path(upload).parent}/{os.path.relpath(path, Path(upload).parent)}"):
        for call in ("open_photo", "photo", "download", "load_settings"):
            assert "never uploaded" in page.call(call, {"photo": name})["error"]
        assert "never uploaded" in page.call("picture", {"photo": 0, "reference": name})["error"]
        assert http.get(f"{app.url}gradio_api/file={name}").status_code == 403


def test_malformed_and_oversized_messages_are_refused(app):
    page = PageClient(app.url)
    for message in (
        None,
        [1],
        "{",
        {"photo": 7},
        {"photo": 0, "document": 3},
        {"photo": 0, "document": {"export": {"colour": 1}}},
        {"photo": 0, "view": "sideways"},
        {"photo": 0, "view": "portrait", "document": {"size": 2048}},
    ):
        assert page.call("picture", message)["error"].endswith(".")
    inline = {"data": ["data:image/png;base64," + "A" * 3_000_000]}
    assert http.post(f"{app.url}gradio_api/call/caricature", json=inline).status_code == 413


def test_no_output_carries_the_photos_metadata(client, photos):
    photo = handle_file(photos["hopper"])
    assert b"SecretCam" in photos["hopper"].read_bytes()
    for layout, format in (("portrait", "png"), ("compare", "webp"), ("scene", "jpeg")):
        path, _ = client.predict(
            photo, size=64, strength=0, layout=layout, format=format, api_name="/caricature"
        )
        assert b"SecretCam" not in Path(path).read_bytes()
        assert not Image.open(path).getexif()


def test_a_sweep_takes_what_is_old_or_past_the_cap_and_use_renews(tmp_path):
    storage = Storage(tmp_path, keep_seconds=100, max_bytes=2_500_000)
    storage.folder.mkdir()

    def put(age, size=1):
        path = storage.put("file", bytes(size))
        os.utime(path.parent, (time.time() - age,) * 2)
        return path

    old, used = put(200), put(200)
    large = [put(age, 1_000_000) for age in (10, 20, 30)]
    storage.find(str(used))
    storage.sweep()
    assert [path.exists() for path in (old, used, *large)] == [False, True, True, True, False]
    with pytest.raises(ExpiredError):
        storage.find(str(old))


def test_a_file_that_cannot_be_deleted_is_logged_and_the_rest_go(tmp_path, monkeypatch, caplog):
    storage, rmtree = Storage(tmp_path, keep_seconds=-1), shutil.rmtree
    storage.folder.mkdir()
    files = [storage.put("file", b"1") for _ in range(3)]

    def stubborn(folder):
        if folder == files[1].parent:
            raise PermissionError("in use")
        rmtree(folder)

    monkeypatch.setattr(shutil, "rmtree", stubborn)
    with caplog.at_level(logging.ERROR):
        storage.sweep()
    assert [file.exists() for file in files] == [False, True, False]
    assert "cannot be deleted: in use" in caplog.text


def test_deletion_goes_on_when_gradios_insides_change(offline, tmp_path):
    (tmp_path / "app.py").write_text(RENAMED)
    with serve({**offline, "IPGAN_KEEP_SECONDS": "1"}, tmp_path / "app.py") as app:
        for content in (b"first", b"second"):
            upload, deadline = Path(PageClient(app.url).upload(content)), time.monotonic() + 60
            while upload.exists():
                assert time.monotonic() < deadline, "The upload was never deleted."
                time.sleep(0.1)
        log = app.log.read_text()
    assert [log.count(f"no attribute '_renamed_{name}'") for name in ("queue", "files")] == [1, 1]


def test_only_the_tested_minor_version_of_gradio_is_allowed():
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    allowed = next(Requirement(line.split("#")[0]) for line in lines if line.startswith("gradio"))
    major, minor = Version(gradio.__version__).release[:2]
    near = [f"{major}.{minor + step}.99" for step in (-1, 0, 1)]
    assert list(allowed.specifier.filter(near)) == [near[1]]


@pytest.mark.parametrize(("size", "fit"), [((4000, 3000), 5), ((64, 64), 8)])
def test_memory_holds_as_many_photos_as_the_docs_say(artist, tmp_path, size, fit):
    storage = Storage(tmp_path, keep_seconds=100)
    storage.folder.mkdir()
    Image.open(bundled.EXAMPLES[0]).resize(size, Image.Resampling.NEAREST).save(tmp_path / "a.jpg")
    names = [str(storage.put("upload", (tmp_path / "a.jpg").read_bytes())) for _ in range(fit + 1)]
    cache = PhotoCache(artist, storage)
    first = [cache.get(name) for name in names]
    kept = [cache.get(name) is was for name, was in zip(names[::-1], first[::-1], strict=True)]
    assert kept == [True] * fit + [False]


def test_a_killed_runs_folder_goes_at_the_next_start_and_a_live_ones_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with private_storage(60) as live:
        assert stat.S_IMODE(live.root.stat().st_mode) == 0o700
        killed = tmp_path / "ipgan-app-killed"
        (killed / "files").mkdir(parents=True)
        (killed / "lock").touch()  # The system frees a dead process's lock.
        with private_storage(60):
            assert (live.root.exists(), killed.exists()) == (True, False)
    assert list(tmp_path.iterdir()) == []
