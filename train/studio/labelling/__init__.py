"""Labels photos for the reader: DINOv2 says what each place is, and SAM 2 whose it is."""

from .labeller import Labeller, Labels

__all__ = ["Labeller", "Labels"]
