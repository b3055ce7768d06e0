"""Deletes what has expired, for as long as the app runs."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Sequence


async def keep_tidy(chores: Sequence[Callable[[], None]], seconds: float) -> None:
    """Do each chore in turn, every `seconds`. One that fails is logged, and stops nothing.

    They run on the event loop, so that a sweep never falls between two steps of an upload.
    """
    failing = set()
    while True:
        await asyncio.sleep(seconds)
        for chore in chores:
            try:
                chore()
                failing.discard(chore)
            except Exception:
                if chore not in failing:  # Once, until it has worked again.
                    logging.getLogger(__name__).exception("%s failed", chore.__qualname__)
                failing.add(chore)
