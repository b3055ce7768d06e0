"""The few lasting threads that run the model.

Gradio's own pool starts and drops up to 40. The allocator and torch keep scratch memory for each
thread that has drawn, so there memory would grow by a gigabyte, and caches go cold in every pause.
"""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")

QUICK = ThreadPoolExecutor(2, "ipgan-redraw")
"""The page's redraws, which nothing slower may hold up."""
SLOW = ThreadPoolExecutor(2, "ipgan-export")
"""Downloads, API calls and the one batch that runs at a time."""


def submit(pool: ThreadPoolExecutor, work: Callable[[], T]) -> Future[T]:
    """`work` still knows its request, which progress bars and ZeroGPU need."""
    return pool.submit(copy_context().run, work)
