"""One module for each command: its docstring is the help, `declare` adds flags, `run` acts.

They import torch only in `run`, so that --help answers at once.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable

PRESETS = ("studio", "ipgan", "warpgan")


def at_least(low: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if int(text) < low:
            raise argparse.ArgumentTypeError(f"must be at least {low}")
        return int(text)

    return count
