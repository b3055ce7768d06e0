"""The CPU stands in for the GPUs, which the tests must do without."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest
import torch
import yaml
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional as F
from torch.utils._python_dispatch import TorchDispatchMode

from ipgan import IpganError, Settings, bundled
from ipgan.nets import devices
from ipgan.nets.pooling import average_pool
from ipgan.scene import draw_scene


@pytest.fixture
def card(monkeypatch):
    """Fits a CUDA card that can allocate, and whose convolutions raise `failure`, if any."""
    ones, conv2d = torch.ones, F.conv2d

    def fit(failure=None):
        def convolve(*arguments):
            if failure:
                raise failure
            return conv2d(*arguments)

        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch, "ones", lambda *shape, device: ones(*shape))
        monkeypatch.setattr(F, "conv2d", convolve)

    return fit


def test_a_card_that_computes_is_the_default(card):
    card()
    assert devices.choose_device(None).type == "cuda"


def test_a_card_that_cannot_compute_is_passed_over_or_refused(card, caplog):
    card(RuntimeError("CUDA error: no kernel image is available\nFor debugging consider..."))
    assert devices.choose_device(None).type == "cpu"
    assert "no kernel image" in caplog.text and "debugging" not in caplog.text
    with pytest.raises(IpganError, match="try cpu"):
        devices.choose_device("cuda")


def test_mps_is_used_only_when_asked_for(card, monkeypatch):
    card()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("mps"))
    assert devices.choose_device(None).type == "cpu"
    assert devices.choose_device("mps").type == "mps"


class Recorder(TorchDispatchMode):
    """Records the operations of the thread that enters it."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **(kwargs or {}))
        name = operation.name().removeprefix("aten::")
        pooled = args[0].shape[-1] % result.shape[-1] if "adaptive" in name else 0
        self.calls.append((name, pooled))
        return result


def use(artist):
    photo = bundled.EXAMPLES[0]
    result = artist.draw(photo, style=bundled.EXAMPLES[1], size=64, strength=0.5, noise=0.3)
    result.before()
    for style in artist.styles:
        artist.draw(result.portrait, style=style, size=64)
    draw_scene(artist=artist, photo=photo, settings=Settings(), faces=artist.find_faces(photo))


def test_callers_leave_a_one_thread_device_to_its_own_thread(artist, monkeypatch):
    monkeypatch.setattr(devices, "_ONE_THREAD_DEVICES", {"cpu"})
    threads = set()

    def call(_):
        with Recorder() as recorder:
            use(artist)
        return recorder.calls

    hook = torch.nn.modules.module.register_module_forward_hook(
        lambda *_: threads.add(threading.get_ident())
    )
    with hook, ThreadPoolExecutor(2) as callers:
        assert list(callers.map(call, range(2))) == [[], []]
    assert len(threads) == 1
    with pytest.raises(IpganError, match="no face 5"):
        artist.prepare(bundled.EXAMPLES[0], 5)


def test_a_drawing_uses_no_operation_that_mps_lacks(artist):
    text = (files("torchgen") / "packaged/ATen/native/native_functions.yaml").read_text("utf-8")
    table = {entry["func"].split("(")[0]: entry for entry in yaml.safe_load(text)}

    def has_kernel(name):
        entry = table[table[name].get("structured_delegate", name)]
        backends = " ".join(entry.get("dispatch", ["Composite"]))
        return re.search(r"\bMPS\b|Composite", backends) or "ufunc_inner_loop" in entry

    with Recorder() as recorder:
        use(artist)
    assert len(recorder.calls) > 100 and not has_kernel("mkldnn_linear")
    assert {name for name, uneven in recorder.calls if uneven or not has_kernel(name)} == set()


@given(st.integers(1, 130), st.integers(1, 130), st.integers(1, 40))
def test_pooling_is_torchs(height, width, side):
    images = torch.rand(2, 3, height, width, generator=torch.Generator().manual_seed(0))
    with torch.autocast("cpu"):
        pooled = average_pool(images, side)
    torch.testing.assert_close(pooled, F.adaptive_avg_pool2d(images, side))
