"""As much of a Space as runs here: its files alone, its variables, and the `spaces` package."""

import re
import shlex
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlparse

import gradio as gr
import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError
from huggingface_hub import SpaceCard
from huggingface_hub.utils import filter_repo_objects
from packaging.requirements import Requirement
from PIL import Image

from benchmarks.serving import serve
from ipgan import Settings
from ipgan.layouts.output import Output
from ipgan.ui.space import ZeroGpu

ROOT = Path(__file__).parents[2]


def uploaded(names):
    """Which of these files the documented command sends."""
    block = re.search(
        r"```sh\n(hf upload.*?)```", (ROOT / "docs/space.md").read_text("utf-8"), re.S
    )
    words = shlex.split(block[1].replace("\\\n", " "))
    include, exclude = (
        [words[at + 1] for at, word in enumerate(words) if word == flag]
        for flag in ("--include", "--exclude")
    )
    return list(filter_repo_objects(names, allow_patterns=include, ignore_patterns=exclude))


@pytest.fixture
def scheduler():
    """Stands in for ZeroGPU's, with no GPU to lend. Yields its address and the calls it got."""
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            calls.append(urlparse(self.path).path)
            self.send_response(200 if calls[-1] == "/startup-report" else 503)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", calls
        server.shutdown()


def test_the_front_matter_agrees_with_the_requirements():
    card = SpaceCard((ROOT / "README.md").read_text("utf-8")).data
    assert (card.sdk, card.app_file, card.python_version) == ("gradio", "app.py", "3.12.12")
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    gradio = next(Requirement(line.split("#")[0]) for line in lines if line.startswith("gradio"))
    assert card.sdk_version in gradio.specifier


def test_the_upload_leaves_a_users_own_files_at_home():
    own = [".venv/bin/python", "data/me.jpg", "runs/a/weights.safetensors", "me.jpg", ".env"]
    assert uploaded([*own, "ipgan/__pycache__/cli.cpython-311.pyc", "app.py"]) == ["app.py"]


def test_a_batch_that_outlasts_its_quota_is_finished_on_the_cpu(
    artist, photos, tmp_path, monkeypatch
):
    booked = []

    def lend(duration):
        """Lends a GPU for one whole booking, and takes it back one photo into the second."""

        def borrowed(draw, *arguments):
            booked.append(duration(*arguments))
            for outcome in draw(*arguments):
                yield outcome
                if len(booked) > 1:
                    raise gr.Error("GPU task aborted")

        return lambda draw: lambda *arguments: borrowed(draw, *arguments)

    monkeypatch.setitem(sys.modules, "spaces", SimpleNamespace(GPU=lend))
    monkeypatch.setattr(type(artist.model), "to", lambda model, device: model)
    monkeypatch.setattr(ZeroGpu, "step", 2)
    draw = ZeroGpu(artist).drawer(tmp_path, Settings(size=64), Output())
    outcomes = [*draw([photos["hopper"]] * 4, list("abcd")), *draw([photos["hopper"]], ["e"])]
    assert [outcome.files for outcome in outcomes] == [(tmp_path / f"{n}.png",) for n in "abcde"]
    assert booked == [12, 12]


def test_the_uploaded_files_run_on_zerogpu_and_only_a_batch_asks_for_the_gpu(
    scheduler, offline, open_tab, photos, tmp_path
):
    files = (path for top in ROOT.glob("[!.]*") for path in (top, *top.rglob("*")))
    for name in uploaded([path.relative_to(ROOT).as_posix() for path in files if path.is_file()]):
        (tmp_path / "space" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "space" / name)
    address, calls = scheduler
    variables = {
        "SYSTEM": "spaces",
        "SPACE_ID": "someone/ipgan",
        "GRADIO_SSR_MODE": "true",
        "SPACES_ZERO_GPU": "true",
        "SPACES_ZERO_DEVICE_API_URL": address,
        "ZEROGPU_OFFLOAD_DIR": str(tmp_path / "tensors"),
    }
    with serve({**offline, **variables}, tmp_path / "space" / "app.py") as app:
        assert calls == ["/startup-report"]
        client, photo = app.client(tmp_path), handle_file(photos["hopper"])
        path, _ = client.predict(photo, api_name="/caricature")
        assert Image.open(path).size == (512, 512)
        visit = open_tab(app.url)
        assert visit.download(visit.button("Download PNG"))[0] == "caricature.png"
        assert calls == ["/startup-report"]
        mistakes = {
            "is not a style": {"style": "cubist"},
            "JPEG cannot hold": {"layout": "sticker", "format": "jpeg"},
        }
        for words, mistake in mistakes.items():
            with pytest.raises(AppError, match=words):
                client.predict([photo], **mistake, api_name="/batch")
        assert calls == ["/startup-report"]
        _, report = client.predict([photo] * 2, size=64, api_name="/batch")
        assert [entry["files"] for entry in report] == [["hopper.png"], ["hopper-2.png"]]
        assert calls == ["/startup-report", "/schedule"]
        client.close()
