"""The objective that trains each preset."""

from __future__ import annotations

from .objective import Objective
from .objectives.ipgan import IpganObjective
from .objectives.warpgan import WarpganObjective
from .studio.objective import StudioObjective

OBJECTIVES: dict[str, type[Objective]] = {
    "studio": StudioObjective,
    "ipgan": IpganObjective,
    "warpgan": WarpganObjective,
}
