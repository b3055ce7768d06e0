"""One module for each command: its docstring is the help, `declare` adds flags, `run` acts.

They import torch only in `run`, so that --help answers at once.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ipgan.errors import IpganError

if TYPE_CHECKING:
    from ipgan.nets.studio import Studio

PRESETS = ("studio", "ipgan", "warpgan")


def at_least(low: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if int(text) < low:
            raise argparse.ArgumentTypeError(f"must be at least {low}")
        return int(text)

    return count


def check_unused(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise IpganError(f"{path} exists; pass --overwrite to replace it.")


def studio_weights(weights: str | None) -> Studio:
    from ipgan.nets.checkpoints import load_model
    from ipgan.nets.studio import Studio

    model = load_model(weights)
    if not isinstance(model, Studio):
        raise IpganError(f"This needs studio weights, and {weights} holds {model.preset}.")
    return model
