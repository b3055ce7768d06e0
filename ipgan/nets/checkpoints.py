"""Weights in and out: safetensors, with the preset, its config and a format version inside."""

from __future__ import annotations

import dataclasses
import json
import re
import zlib
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch

from .. import bundled
from ..errors import IpganError
from ..io.files import AnyPath, reason, write_bytes
from ..settings import quote
from . import PRESETS
from .base import Model

FORMAT_VERSION = 2
_VERSION_1_CONFIGS = {"studio": {"view": 1.0, "part_width": 0, "posed": False}}
"""The fields that version 2 added, with the values that describe version 1's networks."""
_REPO_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*(?<!\.safetensors)", re.ASCII)


def save_model(model: Model, path: AnyPath, half: bool = False) -> None:
    """Write `model` atomically, replacing `path`. `half` stores float16, at half the size."""
    tensors = {
        name: tensor.detach()
        .to("cpu", torch.float16 if half and tensor.is_floating_point() else tensor.dtype)
        .clone(memory_format=torch.contiguous_format)
        for name, tensor in model.state_dict().items()
    }
    _check_finite(tensors)
    metadata = {
        "format_version": str(FORMAT_VERSION),
        "preset": model.preset,
        "config": json.dumps(dataclasses.asdict(model.config)),
        "crc32": _checksum(tensors),
    }
    write_bytes(path, safetensors.torch.save(tensors, metadata), overwrite=True)


def load_model(weights: AnyPath | None = None) -> Model:
    """Load the shipped weights, a file or a Hub repo id: float32, on the CPU, in eval mode."""
    path = bundled.WEIGHTS if weights is None else _locate(weights)
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            preset, values = _describe(metadata)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except safetensors.SafetensorError:
        with path.open("rb") as raw:
            if raw.read(23) == b"version https://git-lfs":
                raise IpganError("The weights file is only a pointer; run git lfs pull.") from None
        raise IpganError(
            "The weights file is damaged or is not safetensors; pickled checkpoints are never read."
        ) from None
    except OSError as error:
        raise IpganError(f"The weights file cannot be read: {reason(error)}.") from None
    if "crc32" in metadata and metadata["crc32"] != _checksum(tensors):
        raise IpganError("The weights file is damaged: its checksum does not match.")
    _check_finite(tensors)
    try:
        config = preset.config_type(**{name: _frozen(value) for name, value in values.items()})
        # Building draws random initial weights, which must not disturb the caller's generator.
        with torch.random.fork_rng(devices=[]):
            model = preset(config)
        model.load_state_dict(tensors)
    except (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError) as error:
        raise IpganError(
            f"The weights file's config or tensors do not fit the {preset.preset} preset."
        ) from error
    return model.eval()


def _describe(metadata: dict[str, str]) -> tuple[type[Model], dict[str, Any]]:
    try:
        version = int(metadata["format_version"])
    except (KeyError, ValueError):
        raise IpganError("The weights file is safetensors, but was not made by IPGAN.") from None
    if not 1 <= version <= FORMAT_VERSION:
        raise IpganError(
            f"The weights file has format version {version}, and this IPGAN reads up to version "
            f"{FORMAT_VERSION}; upgrade IPGAN."
        )
    name = metadata.get("preset")
    if name is None or name not in PRESETS:
        raise IpganError(f"The weights are for {quote(name)}, not for {', '.join(PRESETS)}.")
    implied = _VERSION_1_CONFIGS.get(name, {}) if version == 1 else {}
    try:
        return PRESETS[name], {**implied, **json.loads(metadata["config"])}
    except (KeyError, RecursionError, TypeError, ValueError):
        raise IpganError("The weights file's config is damaged.") from None


def _frozen(value: Any) -> Any:
    """JSON has no tuples, and a frozen config has no lists."""
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _checksum(tensors: dict[str, torch.Tensor]) -> str:
    """Safetensors checks a file's layout, but not its numbers."""
    crc = 0
    for name in sorted(tensors):
        crc = zlib.crc32(tensors[name].flatten().view(torch.uint8).numpy().tobytes(), crc)
    return f"{crc:08x}"


def _check_finite(tensors: dict[str, torch.Tensor]) -> None:
    for name, tensor in tensors.items():
        if not tensor.float().isfinite().all():
            raise IpganError(f"The weights are damaged: {quote(name)} holds NaN or infinity.")


def _locate(weights: AnyPath) -> Path:
    path = Path(weights)
    if path.is_file():
        return path
    # A mistyped file in a folder that exists is not sent to the Hub as a repo's name.
    if isinstance(weights, str) and _REPO_ID.fullmatch(weights) and not path.parent.is_dir():
        return _download(weights)
    raise IpganError(f"There is no weights file at {path}.")


def _download(repo: str) -> Path:
    """Fetch the repo's one safetensors file, or reuse the Hub's cache."""
    import huggingface_hub

    try:
        folder = huggingface_hub.snapshot_download(repo, allow_patterns="*.safetensors")
    except Exception as error:  # The Hub's errors share no base with its HTTP client's.
        raise IpganError(
            f"{quote(repo)} is neither a file nor a Hub repo that could be downloaded."
        ) from error
    found = sorted(Path(folder).rglob("*.safetensors"))
    if len(found) != 1:
        raise IpganError(
            f"The Hub repo {quote(repo)} holds {len(found)} safetensors files, not one; "
            "download the one you want and give its path."
        )
    return found[0]
