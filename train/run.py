"""A run's folder: its settings, its resume state and its latest averaged weights."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.optim import Optimizer

from ipgan.errors import IpganError
from ipgan.io.files import write_bytes
from ipgan.nets.checkpoints import load_model, save_model

LOCK = ".lock"


@dataclass(frozen=True)
class Run:
    folder: Path
    unrecorded: Mapping[str, Any] = field(default_factory=dict)
    """`Options.unrecorded` of the run's preset."""

    @property
    def settings(self) -> Path:
        return self.folder / "run.json"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.safetensors"

    @property
    def weights(self) -> Path:
        return self.folder / "weights.safetensors"

    def inherited(self) -> list[str]:
        """`key=value` for the newer options that this run predates, so its command resumes it."""
        if not self.settings.is_file():
            return []
        saved = self._saved()
        return [f"{k}={v}" for k, v in self.unrecorded.items() if saved[f"options.{k}"] == v]

    def check(self, settings: Mapping[str, Any]) -> None:
        """Refuse a folder that holds anything but a run with these same `settings`."""
        if self.settings.is_file():
            saved = self._saved()
            wanted = _flat(json.loads(json.dumps(settings)))
            if changed := sorted(k for k in saved | wanted if saved.get(k) != wanted.get(k)):
                detail = ", ".join(f"{k} is {saved.get(k)}, not {wanted.get(k)}" for k in changed)
                raise IpganError(f"{self.folder} holds another run ({detail}); use a new --out.")
        elif self.folder.is_file() or any(self.folder.glob("[!.]*")):
            raise IpganError(f"{self.folder} is neither empty nor a run; use a new --out.")

    @contextmanager
    def claim(self, settings: Mapping[str, Any]) -> Iterator[None]:
        """Hold the folder against other trainers. The lock goes when its process does."""
        self.check(settings)
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.folder / LOCK, timeout=0).acquire()
        except Timeout:
            raise IpganError(f"Another process is training in {self.folder}.") from None
        with held:
            self.check(settings)
            for unfinished in self.folder.glob(f".{'[0-9a-f]' * 16}.part"):
                unfinished.unlink()  # What a kill during `write_bytes` left behind.
            write_bytes(self.settings, json.dumps(settings, indent=2).encode(), overwrite=True)
            yield

    def save(self, step: int, modules: nn.Module, optimizers: Mapping[str, Optimizer]) -> None:
        """Write the state after `step` steps, unless any of it is not finite."""
        tensors = {f"modules/{key}": value for key, value in modules.state_dict().items()}
        for name, optimizer in optimizers.items():
            for index, state in optimizer.state_dict()["state"].items():
                tensors |= {f"optimizers/{name}/{index}/{k}": v for k, v in state.items()}
        for key, value in tensors.items():
            if not value.isfinite().all():
                raise IpganError(f"{key} is not finite at step {step}; the last checkpoint stands.")
        tensors = {key: value.cpu().contiguous().clone() for key, value in tensors.items()}
        write_bytes(self.checkpoint, save({**tensors, "step": torch.tensor(step)}), overwrite=True)

    def restore(self, modules: nn.Module, optimizers: Mapping[str, Optimizer]) -> int:
        """Load the checkpoint, if there is one, and return the number of steps done."""
        if not self.checkpoint.exists():
            return 0
        tensors = self._tensors()
        try:
            modules.load_state_dict(_under(tensors, "modules/"))
        except RuntimeError:
            raise IpganError(f"{self.checkpoint} does not fit this run's networks.") from None
        for name, optimizer in optimizers.items():
            parameters = [p for group in optimizer.param_groups for p in group["params"]]
            state: dict[int, dict[str, Tensor]] = {}
            for key, value in _under(tensors, f"optimizers/{name}/").items():
                index, entry = key.split("/")
                # Fused optimisers need their moments laid out in memory as the parameter is.
                like = parameters[int(index)] if value.ndim else value
                state.setdefault(int(index), {})[entry] = torch.empty_like(like).copy_(value)
            optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
        return int(tensors["step"])

    def export(self, path: Path, half: bool = False, raw: bool = False) -> None:
        """Write the latest weights for drawing: the averaged ones, or with `raw` the trained."""
        if not self.weights.is_file():
            raise IpganError(f"{self.folder} is not a run that has reached a checkpoint.")
        model = load_model(self.weights)
        if raw:
            model.load_state_dict(_under(self._tensors(), "modules/objective.model."))
        save_model(model, path, half=half)

    def _saved(self) -> dict[str, Any]:
        try:
            recorded = _flat(json.loads(self.settings.read_bytes()))
        except (ValueError, AttributeError):
            raise IpganError(f"{self.settings} is not a run's settings.") from None
        return _flat(self.unrecorded, "options.") | recorded

    def _tensors(self) -> dict[str, Tensor]:
        try:
            return load_file(self.checkpoint)
        except SafetensorError:
            raise IpganError(f"{self.checkpoint} is damaged.") from None


def _under(tensors: Mapping[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def _flat(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat
