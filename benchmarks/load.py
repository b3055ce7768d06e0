"""Eight clients send the app mixed requests, some of them bad: `python -m benchmarks.load`.

Every picture is checked against the library's for that client's request. Exits with 1 on a fault.
"""

from __future__ import annotations

import argparse
import base64
import io
import random
import sys
import tempfile
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import httpx
import numpy as np
import psutil
from gradio_client import handle_file
from gradio_client.exceptions import AppError
from gradio_client.utils import QueueError
from PIL import Image

from ipgan import Caricaturist, bundled

from .serving import Served, serve
from .timing import print_table

CLIENTS = 8
SIZE = 96
VARIABLES = {"IPGAN_KEEP_SECONDS": "20", "IPGAN_QUEUE_SIZE": str(CLIENTS)}
"""Files expire soon enough, and the queue is short enough, for one run to reach both limits."""
_KINDS = ["caricature"] * 4 + ["page upload"] * 2 + ["page redraw"] * 6
_KINDS += ["faces", "points", "styles", "batch"]
_KINDS += ["no face", "cut off", "out of range", "out of range"]


class PageClient:
    """Calls the app as the page's scripts do."""

    def __init__(self, url: str) -> None:
        self._http = httpx.Client(base_url=url, timeout=300)
        components = self._http.get("config").json()["components"]
        self._id = next(each["id"] for each in components if each["props"].get("server_fns"))

    def upload(self, data: bytes) -> str:
        return self._http.post("gradio_api/upload", files={"files": ("upload", data)}).json()[0]

    def call(self, name: str, message: object) -> Any:
        body = {"session_hash": "load", "component_id": self._id, "fn_name": name, "data": message}
        return self._http.post("gradio_api/component_server/", json=body).json()


class Visitor:
    """One client, with a photo and backdrop that no other has, under the file name that all use."""

    def __init__(self, number: int, app: Served, artist: Caricaturist, folder: Path) -> None:
        self.client, self._page = app.client(folder), PageClient(app.url)
        self.path, self._random = folder / "photo.jpg", random.Random(number)
        photo = Image.open(bundled.EXAMPLES[number % 2]).reduce(2)
        photo = photo.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if number & 2 else photo
        photo.save(self.path)
        self._look: dict[str, Any] = {"size": SIZE, "backdrop": "navy" if number & 4 else "gold"}
        self._photo = self.path.read_bytes()
        self._upload = ""
        self._result = artist.draw(self._photo, **self._look)
        self.picture = np.asarray(self._result.image, float)

    def send(self, kind: str) -> bool:
        """Whether the answer is the right one."""
        # Bytes after a JPEG's end make each upload a new file.
        data = self._photo + self._random.randbytes(16)
        if kind.startswith("page"):
            image = self._redraw() if kind == "page redraw" else ""
            if not image:  # The page, too, answers an expired upload by sending it again.
                self._upload = self._page.upload(data)
                image = self._redraw()
            return self._mine(io.BytesIO(base64.b64decode(image.split(",")[1])), lossy=True)
        self.path.write_bytes(data[:900] if kind == "cut off" else data)
        if kind == "no face":
            Image.new("RGB", (64, 64), tuple(self._random.randbytes(3))).save(self.path)
        try:
            return self._ask(kind, handle_file(self.path))
        except AppError as error:
            words = {"no face": "No face", "cut off": "cut off", "out of range": "alpha must"}
            expected = kind in words and words[kind] in str(error)
            if not expected:
                print(f"{kind}: {error}", file=sys.stderr)
            return expected

    def _redraw(self) -> str:
        message = {"photo": self._upload, "document": self._look, "view": "portrait"}
        reply = self._page.call("picture", message)
        return "" if reply.get("expired") else reply["image"]

    def _ask(self, kind: str, photo: object) -> bool:
        ask = self.client.predict
        if kind == "faces":
            box = ask(photo, api_name="/faces")[0]["box"]
            return np.allclose(box, self._result.portrait.face.box, atol=0.01)
        if kind == "points":
            return np.allclose(
                ask(photo, api_name="/points")["points"], self._result.points, 0, 1e-4
            )
        if kind == "styles":
            return self._mine(
                ask(photo, **self._look, styles=[None], api_name="/styles")[0]["image"]
            )
        if kind == "batch":
            with zipfile.ZipFile(ask([photo] * 2, **self._look, api_name="/batch")[0]) as archive:
                return [self._mine(archive.open(n)) for n in archive.namelist()] == [True, True]
        alpha = 9 if kind == "out of range" else 1
        path, _ = ask(photo, alpha=alpha, **self._look, api_name="/caricature")
        return kind == "caricature" and self._mine(path)

    def _mine(self, file: str | IO[bytes], lossy: bool = False) -> bool:
        return np.abs(np.asarray(Image.open(file)) - self.picture).mean() < (3 if lossy else 0.05)


@dataclass(frozen=True)
class Report:
    right: Counter[str]
    wrong: Counter[str]
    usage: list[tuple[float, float]]
    """The app's resident memory and its files, in MB, after each answer."""
    refused: int
    """How many of a burst of requests were told that the queue is full."""


def run(app: Served, artist: Caricaturist, requests: int, folder: Path) -> Report:
    visitors = [Visitor(n, app, artist, Path(tempfile.mkdtemp(dir=folder))) for n in range(CLIENTS)]
    gaps = [np.abs(a.picture - b.picture).mean() for a in visitors for b in visitors if a is not b]
    if min(gaps) < 6:
        raise RuntimeError("Two clients' pictures are too alike to tell a mix-up.")
    kinds = [_KINDS[index % len(_KINDS)] for index in range(requests)]
    random.Random(0).shuffle(kinds)
    answers: list[tuple[str, bool]] = []
    usage = []

    def work(number: int) -> None:
        for kind in kinds[number::CLIENTS]:
            answers.append((kind, visitors[number].send(kind)))
            usage.append(
                (psutil.Process(app.process.pid).memory_info().rss / 1e6, stored(app) / 1e6)
            )

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(work, range(CLIENTS)))
    refused = _burst(visitors[0])
    for visitor in visitors:
        visitor.client.close()
    right, wrong = (Counter(kind for kind, ok in answers if ok == want) for want in (True, False))
    return Report(right, wrong, usage, refused)


def stored(app: Served) -> int:
    """The bytes in the app's private folder."""
    while True:
        with suppress(FileNotFoundError):  # A sweep may be under way.
            files = app.temp.glob("ipgan-app-*/files/**/*")
            return sum(file.stat().st_size for file in files if file.is_file())


def _burst(visitor: Visitor) -> int:
    photo = handle_file(bundled.EXAMPLES[0])
    jobs = [visitor.client.submit(photo, size=64, api_name="/styles") for _ in range(3 * CLIENTS)]
    refused = 0
    for job in jobs:
        try:
            job.result()
        except QueueError as error:
            refused += "Queue is full" in str(error)
    return refused


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1000)
    requests = max(parser.parse_args().requests, 5)
    with serve(VARIABLES) as app, tempfile.TemporaryDirectory() as folder:
        report = run(app, Caricaturist.load(device="cpu"), requests, Path(folder))
        time.sleep(1.5 * int(VARIABLES["IPGAN_KEEP_SECONDS"]))
        left, alive = stored(app), app.process.poll() is None
        tracebacks = app.log.read_text("utf-8").count("Traceback")
    print_table(
        ("Request", "Right", "Wrong"),
        (
            (kind, str(report.right[kind]), str(report.wrong[kind]))
            for kind in dict.fromkeys(_KINDS)
        ),
    )
    peaks = np.array([part.max(0) for part in np.array_split(np.array(report.usage), 5)])
    print_table(
        ("Fifth of the run", "Peak memory, MB", "Peak files, MB"),
        ((str(n), f"{memory:.0f}", f"{disk:.1f}") for n, (memory, disk) in enumerate(peaks, 1)),
    )
    print(f"\nOf a burst of {3 * CLIENTS}, {report.refused} were told that the queue is full.")
    print(f"Bytes left after expiry: {left}. Tracebacks: {tracebacks}. Still running: {alive}.")
    return int(bool(report.wrong or left or tracebacks or not alive or not report.refused))


if __name__ == "__main__":
    sys.exit(main())
