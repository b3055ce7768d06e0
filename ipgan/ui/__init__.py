"""The Gradio app and its API."""

from .server import launch

__all__ = ["launch"]
