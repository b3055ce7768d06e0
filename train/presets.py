"""The objective that trains each preset."""

from __future__ import annotations

from .objective import Objective


def objective_of(preset: str) -> type[Objective]:
    from .studio.objective import StudioObjective

    return {"studio": StudioObjective}[preset]
