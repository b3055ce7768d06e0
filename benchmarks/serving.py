"""The app in a process of its own on loopback, for benchmarks and tests."""

from __future__ import annotations

import os
import re
import ssl
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gradio_client import Client

APP = Path(__file__).resolve().parent.parent / "app.py"


@dataclass(frozen=True)
class Served:
    url: str
    process: subprocess.Popen[bytes]
    temp: Path
    """The app's temporary directory, which holds its private folder."""
    log: Path

    def client(self, downloads: Path) -> Client:
        # A ready context spares the client from loading its certificates again for each request.
        return Client(
            self.url,
            verbose=False,
            analytics_enabled=False,
            download_files=downloads,
            httpx_kwargs={"timeout": 300},
            ssl_verify=ssl.create_default_context(),  # type: ignore[arg-type]
        )


@contextmanager
def serve(variables: Mapping[str, str] | None = None, app: Path = APP) -> Iterator[Served]:
    """Run `app` with these environment variables, and none of the caller's for Gradio or Python."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("GRADIO_", "PYTHONPATH"))}
    with tempfile.TemporaryDirectory() as folder:
        temp, log = Path(folder, "temp"), Path(folder, "log")
        temp.mkdir()
        with log.open("wb") as file:
            process = subprocess.Popen(
                [sys.executable, app],
                cwd=app.parent,
                env={**inherited, "TMPDIR": str(temp), **(variables or {})},
                stdout=file,
                stderr=file,
            )
        try:
            while not (address := re.search(r"running at (\S+) ", log.read_text("utf-8"))):
                if process.poll() is not None:
                    raise RuntimeError(f"The app did not start:\n{log.read_text('utf-8')}")
                time.sleep(0.1)
            yield Served(address[1], process, temp, log)
        finally:
            process.terminate()
            process.wait()
