"""Caricatures from photos."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import IpganError, NoFaceError
from .settings import Settings

if TYPE_CHECKING:
    from .caricature import Caricature
    from .caricaturist import Caricaturist
    from .faces import Face
    from .portrait import Portrait

__all__ = [
    "Caricature",
    "Caricaturist",
    "Face",
    "IpganError",
    "NoFaceError",
    "Portrait",
    "Settings",
]

# These need torch, which takes seconds to import; `ipgan --help` must not wait for it.
_LAZY = {
    "Caricature": "caricature",
    "Caricaturist": "caricaturist",
    "Face": "faces",
    "Portrait": "portrait",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LAZY[name]}", __name__), name)
