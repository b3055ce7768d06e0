"""The networks: one family, three presets."""

from .base import Model
from .ipgan import Ipgan
from .studio import Studio
from .warpgan import Warpgan

PRESETS: dict[str, type[Model]] = {model.preset: model for model in (Studio, Ipgan, Warpgan)}

__all__ = ["PRESETS", "Model"]
