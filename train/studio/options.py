"""What can be set for a `studio` run."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ipgan.errors import IpganError

from ..options import Options


@dataclass(frozen=True)
class Sizes:
    """Fields of `StudioConfig` to change; 0 keeps the size that the initial weights have."""

    paint_width: int = 0
    control_width: int = 0
    part_width: int = 0
    view: float = 0.0
    posed: bool = False

    def __post_init__(self) -> None:
        if min(vars(self).values()) < 0:
            raise IpganError("A network's size must not be negative.")

    def changed(self) -> dict[str, Any]:
        return {name: size for name, size in vars(self).items() if size}


@dataclass(frozen=True)
class StudioOptions(Options):
    unrecorded: ClassVar = {f"model.{name}": 0 for name in vars(Sizes())} | {"projected": False}

    steps: int = 2000
    batch_size: int = 16
    average_decay: float = 0.99
    clip_norm: float = 5.0
    stage: str = "paint"
    fresh: bool = False
    """Train the stage's networks from the start, not on from the shipped or initial weights."""
    model: Sizes = field(default_factory=Sizes)
    """New sizes for the networks that this run trains afresh, or for a head that it adds."""
    rate: float = 1.0
    """A factor on the stage's learning rates."""
    style: str = "oil"
    """The style that the adversarial stage teaches from the data's drawings; it may be new."""
    projected: bool = True
    """Whether its discriminator has frozen pretrained features, and judges that style alone."""
    adv: float = 1.0
    rec: float = 0.1
    sr: float = 1.0
    sd: float = 0.01
    ip: float = 0.01
    """The weights of IPGAN Eq. 8, beside the supervised terms."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"[a-z][a-z0-9-]{0,30}", self.style):
            raise IpganError("A style's name is lower-case letters, digits and hyphens.")
