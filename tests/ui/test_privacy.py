"""What docs/privacy.md promises."""

import os
import stat
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import psutil
import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError
from PIL import Image

from benchmarks.load import PageClient
from ipgan.ui.storage import ExpiredError, Storage, private_storage

http = httpx.Client(timeout=300)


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
        for call in ("photo", "download", "load_settings"):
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
        {"photo": 0, "settings": 3},
        {"photo": 0, "output": {"colour": 1}},
        {"photo": 0, "view": "sideways"},
        {"photo": 0, "view": "portrait", "settings": {"size": 2048}},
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
