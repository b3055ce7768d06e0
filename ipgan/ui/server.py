"""Puts the page and the API together, and serves them."""

from __future__ import annotations

import asyncio
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from ..caricaturist import Caricaturist
from ..errors import IpganError
from ..limits import MAX_BYTES
from . import api, page, space, theme
from .api_docs import DocumentedBlocks
from .guard import Guard
from .live import Live
from .page_batches import PageBatches
from .photo_cache import PhotoCache
from .storage import Storage, private_storage
from .tidying import keep_tidy
from .widgets import STATIC

_GRADIO = {
    "GRADIO_ANALYTICS_ENABLED": "False",
    # Even with monitoring off, it would keep a record of each call and tabulate them all after it.
    "GRADIO_ANALYTICS_MAX_EVENTS": "1",
    "GRADIO_ANALYTICS_CACHE_FREQUENCY": str(sys.maxsize),
}


def launch(artist: Caricaturist | None = None) -> None:
    """Serve the app until Ctrl-C or SIGTERM, with the shipped weights unless given an artist."""
    if threading.current_thread() is threading.main_thread():
        for name in {"SIGTERM", "SIGHUP"} & set(signal.Signals.__members__):
            signal.signal(signal.Signals[name], signal.default_int_handler)
    os.environ.update(_GRADIO)
    try:
        with private_storage(_count("IPGAN_KEEP_SECONDS", 600)) as storage:
            os.environ["GRADIO_TEMP_DIR"] = str(storage.folder)
            _serve(artist or space.load_artist(), storage)
    except IpganError as error:
        sys.exit(f"ipgan: {error}")


def _serve(artist: Caricaturist, storage: Storage) -> None:
    photos = PhotoCache(artist, storage)
    hardware = space.hardware(artist)
    batches = PageBatches(hardware, storage)
    with DocumentedBlocks(storage, title="IPGAN: a caricature from any photo") as blocks:
        page.build(blocks, Live(artist, photos, storage), batches)
        api.Api(artist, storage, hardware).publish()
    blocks.queue(max_size=_count("IPGAN_QUEUE_SIZE", 32), api_open=False)
    # The first and last read what Gradio keeps to itself. Deletion goes on if they fail.
    chores = (
        blocks.renew_waiting,
        storage.sweep,
        photos.forget_swept,
        batches.forget_swept,
        blocks.forget_swept,
    )

    @asynccontextmanager
    async def lifespan(_app: object) -> AsyncIterator[None]:
        task = asyncio.create_task(keep_tidy(chores, min(storage.keep_seconds / 4, 10)))
        yield
        task.cancel()

    try:
        blocks.launch(
            inbrowser=sys.stdout.isatty(),
            share=False,
            quiet=True,
            prevent_thread_lock=True,
            theme=theme.THEME,
            head=theme.head(),
            favicon_path=STATIC / "logo.svg",
            footer_links=[],  # Gradio's API page has a recorder, whose code cannot work here.
            max_file_size=MAX_BYTES,
            state_session_capacity=100,  # Each holds a copy of the layout, and nothing we need.
            run_history=False,
            enable_monitoring=False,
            mcp_server=False,
            ssr_mode=False,
            app_kwargs={
                "lifespan": lifespan,
                "middleware": [Middleware(Guard)],
                "routes": [Mount("/ipgan", StaticFiles(directory=STATIC))],
            },
        )
    except OSError as error:
        raise IpganError("The app cannot start; set GRADIO_SERVER_PORT to a free port.") from error
    print(f"IPGAN is running at {blocks.local_url} (Ctrl-C stops it)", flush=True)
    blocks.block_thread()


def _count(variable: str, default: int) -> int:
    text = os.environ.get(variable, str(default))
    if not text.isdecimal() or int(text) < 1:
        raise IpganError(f"{variable} must be a whole number from 1.")
    return int(text)
