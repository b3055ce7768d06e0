"""The shipped preset. docs/studio.md describes its networks."""

from .model import Studio, StudioConfig

__all__ = ["Studio", "StudioConfig"]
