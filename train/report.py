"""Results as tables, written as JSON and as Markdown."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ipgan.errors import IpganError
from ipgan.io.files import write_bytes

Row = dict[str, float | None]
"""Figures by column. None is a figure that these pictures do not define."""

FILES = ("report.json", "report.md")


@dataclass(frozen=True)
class Table:
    method: str
    rows: dict[str, Row]

    def __post_init__(self) -> None:
        for row in self.rows.values():
            row |= {column: _plain(value) for column, value in row.items()}

    def markdown(self) -> str:
        columns = list(dict.fromkeys(column for row in self.rows.values() for column in row))
        lines = [
            ["", *(column.replace("_", " ") for column in columns)],
            ["---", *["---:"] * len(columns)],
            *(
                [name, *(_cell(row[c]) if c in row else "" for c in columns)]
                for name, row in self.rows.items()
            ),
        ]
        return "\n".join([self.method, "", *(f"| {' | '.join(line)} |" for line in lines)])


def check_free(folder: Path, overwrite: bool) -> None:
    if not overwrite and any((folder / name).exists() for name in FILES):
        raise IpganError(f"{folder} holds a report; pass --overwrite to replace it.")


def write_report(
    folder: Path, about: Mapping[str, Any], tables: Mapping[str, Table], left_out: Mapping[str, str]
) -> str:
    """Write both files, replacing them, and return the Markdown."""
    measures = {name: asdict(table) for name, table in tables.items()}
    sections = ["# Report", _listed(about)]
    sections += [f"## {name}\n\n{table.markdown()}" for name, table in tables.items()]
    if left_out:
        sections.append(f"## Left out\n\n{_listed(left_out)}")
    text = "\n\n".join(sections) + "\n"
    data = json.dumps({**about, "measures": measures, "left_out": left_out}, indent=2)
    for name, content in zip(FILES, (data, text), strict=True):
        write_bytes(folder / name, content.encode(errors="replace"), overwrite=True)
    return text


def _listed(entries: Mapping[str, Any]) -> str:
    # File names are text, whatever Markdown would make of them.
    lines = (" ".join(f"{key}: {value}".split()) for key, value in entries.items())
    return "\n".join("- " + re.sub(r"([\\`*<\[])", r"\\\1", line) for line in lines)


def _plain(value: Any) -> float | None:
    if value is None or isinstance(value, int):
        return value
    return round(float(value), 6) if math.isfinite(value) else None


def _cell(value: float | None) -> str:
    if value is None:
        return "n/a"
    return str(value) if isinstance(value, int) else f"{value:.{1 if abs(value) >= 10 else 3}f}"
