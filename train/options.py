"""A preset's training options, and changing them by name from the command line."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, ClassVar, TypeVar

from ipgan.errors import IpganError
from ipgan.settings import quote

T = TypeVar("T")


@dataclass(frozen=True)
class Options:
    """What every preset has. Subclasses add JSON values, tuples and nested frozen dataclasses."""

    unrecorded: ClassVar[Mapping[str, Any]] = {}
    """For each option that is newer than format 1, the value that older runs train with."""

    steps: int = 100_000
    batch_size: int = 8
    """In each process."""
    average_decay: float = 0.999
    clip_norm: float = 0.0
    """The longest gradient that one optimiser applies; 0 is no limit."""

    def __post_init__(self) -> None:
        if self.steps < 1 or self.batch_size < 1:
            raise IpganError("steps and batch_size must be at least 1.")
        if not 0 <= self.average_decay < 1 or self.clip_norm < 0:
            raise IpganError("average_decay must be from 0 to below 1, and clip_norm at least 0.")


def with_changes(options: T, assignments: Iterable[str]) -> T:
    """Apply `key=value` texts. A dotted key reaches into a nested dataclass."""
    current = {field.name: getattr(options, field.name) for field in fields(options)}  # type: ignore[arg-type]
    changes: dict[str, Any] = {}
    nested: dict[str, list[str]] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        name, dot, rest = key.partition(".")
        if not equals:
            raise IpganError(f"Write an option as key=value, not {quote(assignment)}.")
        if name not in current or (dot and not is_dataclass(current[name])):
            raise IpganError(f"{quote(key)} is not an option; use {', '.join(current)}.")
        if dot:
            nested.setdefault(name, []).append(f"{rest}={text}")
        else:
            changes[name] = _parse(name, text, current[name])
    changes |= {name: with_changes(current[name], inner) for name, inner in nested.items()}
    return replace(options, **changes)  # type: ignore[type-var]


def _parse(name: str, text: str, like: Any) -> Any:
    """Read `text` as a value of the same type as `like`."""
    if is_dataclass(like):
        raise IpganError(f"{name} is a group; set one of its values, as in {name}.KEY=VALUE.")
    if isinstance(like, str):
        return text
    if isinstance(like, tuple):
        parts = [part.strip() for part in text.strip("[]()").split(",") if part.strip()]
        return tuple(_parse(name, part, like[0] if like else "") for part in parts)
    try:
        if isinstance(like, bool):
            return {"true": True, "false": False, "1": True, "0": False}[text.lower()]
        value = type(like)(text) if isinstance(like, int | float) else json.loads(text)
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError(text)
    except (KeyError, ValueError):
        raise IpganError(f"{name} takes a value like {like}, not {quote(text)}.") from None
    return value
