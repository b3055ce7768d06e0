"""Serves a function to the page's scripts.

These calls go around Gradio's queue, whose polling would add up to 50 ms to each redraw, and which
reloads the page after a lost connection. So they keep a bounded queue of their own.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..errors import IpganError
from .storage import ExpiredError, sentence
from .workers import submit

Reply = dict[str, Any]
ServerFunction = Callable[[Any], Awaitable[Reply]]
"""For `gr.HTML`'s `server_functions`."""
MAX_WAITING = 32


def queued(call: Callable[[Any], Reply], pool: ThreadPoolExecutor) -> ServerFunction:
    places = asyncio.Semaphore(MAX_WAITING)

    async def serve(message: Any) -> Reply:
        if places.locked():
            return {"error": "The app's queue is full; try again in a moment.", "passing": True}
        try:
            async with places:
                return await asyncio.wrap_future(submit(pool, lambda: call(message)))
        except IpganError as error:
            return {"error": sentence(error), "expired": isinstance(error, ExpiredError)}
        except Exception:
            # The page takes a bare failure for a lost connection, and would keep trying.
            logging.getLogger(__name__).exception("%s failed", call.__name__)
            return {"error": "Something went wrong in the app; its log has the details."}

    serve.__name__ = call.__name__
    return serve


def offer(path: Path) -> Reply:
    """A stored file, for the page to download."""
    return {"path": str(path), "name": path.name}
