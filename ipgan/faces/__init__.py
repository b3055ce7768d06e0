"""Face finders: MTCNN by default, or with face-alignment's landmarks as `fan`."""

from __future__ import annotations

import torch

from ..errors import IpganError
from ..settings import quote
from .face import Face, Finder
from .fan import FanFinder
from .framing import is_surely_subject, subject
from .mtcnn import MtcnnFinder

__all__ = [
    "FINDERS",
    "Face",
    "FanFinder",
    "Finder",
    "MtcnnFinder",
    "is_surely_subject",
    "make_finder",
    "subject",
]

FINDERS = ("mtcnn", "fan")


def make_finder(name: str = "mtcnn", device: torch.device | str = "cpu") -> Finder:
    """MTCNN's networks are tiny and always run on the CPU; `device` is for `fan`."""
    if name == "mtcnn":
        return MtcnnFinder()
    if name == "fan":
        return FanFinder(device)
    raise IpganError(f"finder must be {' or '.join(FINDERS)}, not {quote(name)}.")
