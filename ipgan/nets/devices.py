"""Chooses the device that a model runs on, and runs it there in the way that device needs."""

from __future__ import annotations

import functools
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import torch
from torch.nn import functional as F

from ..errors import IpganError
from ..settings import quote

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])

_ONE_THREAD_DEVICES = {"mps"}
"""On these, torch aborts the process when two threads use the device at once."""

_log = logging.getLogger(__name__)
_this_thread = threading.local()
_device_thread = ThreadPoolExecutor(
    1, "ipgan-device", lambda: setattr(_this_thread, "owns_device", True)
)


def choose_device(name: str | torch.device | None) -> torch.device:
    """The device `name`, or by default CUDA if it works and else the CPU. MPS must be asked for."""
    if name is not None:
        if failure := _trial(name):
            raise IpganError(f"The device {quote(name)} is not available; try cpu.") from failure
        return torch.device(name)
    if not torch.cuda.is_available():
        return torch.device("cpu")
    if failure := _trial("cuda"):
        _log.warning("IPGAN uses the CPU, as the GPU failed: %s", str(failure).partition("\n")[0])
    return torch.device("cpu" if failure else "cuda")


def run_on(device: torch.device, work: Callable[[], T]) -> T:
    """Do `work` on this thread, or on the one thread that uses a device which needs that."""
    if device.type not in _ONE_THREAD_DEVICES or hasattr(_this_thread, "owns_device"):
        return work()
    return _device_thread.submit(work).result()


def inference(function: Function) -> Function:
    """Marks a way into a model: it runs without gradients, through `run_on`.

    The function's first parameter has the model as its `model`.
    """
    without_gradients = torch.inference_mode()(function)
    first = function.__code__.co_varnames[0]

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        owner = args[0] if args else kwargs[first]
        return run_on(owner.model.device, lambda: without_gradients(*args, **kwargs))

    return cast(Function, call)


def _trial(name: str | torch.device) -> Exception | None:
    """Why the device cannot compute, if so. torch lists cards that it has no kernels for."""

    def compute() -> None:
        ones = torch.ones(1, 1, 4, 4, device=name)
        (F.conv2d(ones, ones) @ ones[..., :1, :]).cpu()

    try:
        run_on(torch.device(name), compute)
    except (AssertionError, ImportError, RuntimeError, TypeError) as error:
        return error
    return None
