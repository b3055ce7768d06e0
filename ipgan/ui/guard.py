"""Closes what Gradio leaves open: fetching URLs, unbounded bodies and unused routes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import Any

import gradio as gr
from gradio_client.utils import is_file_obj, is_http_url_like, traverse
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import IpganError
from ..io.files import reason
from .storage import MAX_STORED, Storage, sentence

_MAX_MESSAGE = 2_000_000
"""Bytes in any request but an upload. A full batch's list of files takes under half of it."""
_CLOSED = re.compile(
    r"/gradio_api/(file[=/]\s*[a-z]{2,}:|proxy=|process_recording|deep_link|run-history)", re.I
)


@contextmanager
def explained() -> Iterator[None]:
    """Pass an `IpganError`'s sentence on to the caller, with no traceback in the log."""
    try:
        yield
    except IpganError as error:
        raise gr.Error(sentence(error), print_exception=False) from None


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp) -> None:
        self._uploads = RequestBodyLimitMiddleware(app, MAX_STORED // 2)
        self._messages = RequestBodyLimitMiddleware(app, _MAX_MESSAGE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")

        async def uncached(message: Message) -> None:
            if message["type"] == "http.response.start":
                # Results stay out of shared caches, and scripts are checked after an upgrade.
                MutableHeaders(scope=message)["Cache-Control"] = "private, no-cache"
            await send(message)

        app: ASGIApp = self._upload if path.endswith("/gradio_api/upload") else self._messages
        if _CLOSED.search(path):
            app = PlainTextResponse("This app fetches no URL and has no such route.", 403)
        await app(scope, receive, uncached if re.search("/ipgan/|/file=", path) else send)

    async def _upload(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._uploads(scope, receive, send)
        except OSError as error:  # Gradio would answer a full disk with a bare 500.
            words = f"The app cannot store the file: {reason(error)}."
            await PlainTextResponse(words, HTTPStatus.INSUFFICIENT_STORAGE)(scope, receive, send)


class GuardedBlocks(gr.Blocks):
    """Takes no file but those uploaded to it. Gradio would download a URL given for any input."""

    def __init__(self, storage: Storage, title: str) -> None:
        super().__init__(title=title, analytics_enabled=False, fill_width=True)
        self._storage = storage

    async def preprocess_data(self, block_fn: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        with explained():
            inputs = traverse(inputs, self._uploaded, is_file_obj)
        return await super().preprocess_data(block_fn, inputs, *args, **kwargs)

    def renew_waiting(self) -> None:
        """Keep the uploads of calls that are still in the queue, as behind a long batch."""

        def renew(file: dict[str, Any]) -> None:
            with suppress(IpganError):
                self._storage.find(file["path"])

        lines = [line.queue for line in self._queue.event_queue_per_concurrency_id.values()]
        for events in (*lines, *self._queue.active_jobs):
            for event in events or ():
                traverse(event.data.data if event.data else None, renew, is_file_obj)

    def forget_swept(self) -> None:
        """Gradio remembers the name of every file it has seen."""
        for names in (self.upload_file_set, *(block.temp_files for block in self.blocks.values())):
            names.difference_update([name for name in list(names) if not os.path.exists(name)])

    def _uploaded(self, file: dict[str, Any]) -> dict[str, Any]:
        if is_http_url_like(file["path"]):
            raise IpganError("This app fetches no URL; upload the file itself.")
        return gr.FileData(path=str(self._storage.find(file["path"]))).model_dump()
