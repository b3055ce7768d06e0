import json
import pickle
import shutil
from pathlib import Path

import huggingface_hub.constants
import pytest
import safetensors
import safetensors.torch
import torch

from ipgan import IpganError, bundled
from ipgan.nets.checkpoints import load_model, save_model


@pytest.fixture(scope="module")
def model():
    return load_model()


def rewritten(path, tensors=None, **metadata):
    """The shipped weights with some tensors and metadata replaced, or removed if None."""
    with safetensors.safe_open(bundled.WEIGHTS, "pt") as file:
        metadata = file.metadata() | {"crc32": None} | metadata
    tensors = safetensors.torch.load_file(bundled.WEIGHTS) | (tensors or {})
    kept = ({k: v for k, v in each.items() if v is not None} for each in (tensors, metadata))
    safetensors.torch.save_file(next(kept), path, next(kept))
    return path


@pytest.mark.parametrize("half", [False, True])
def test_weights_round_trip(model, tmp_path, half):
    save_model(model, tmp_path / "w.safetensors", half)
    random_state = torch.get_rng_state()
    again = load_model(tmp_path / "w.safetensors")
    assert torch.equal(torch.get_rng_state(), random_state)
    assert again.config == model.config
    assert not again.training
    tolerance = 1e-3 if half else 0
    torch.testing.assert_close(
        again.state_dict(), model.state_dict(), rtol=tolerance, atol=tolerance
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": "3"}, "version 3.*upgrade"),
        ({"format_version": None}, "not made by IPGAN"),
        ({"preset": "stylegan"}, "stylegan"),
        ({"preset": "warpgan"}, "do not fit"),
        ({"config": "{"}, "config is damaged"),
        ({"config": "[1]"}, "config is damaged"),
        ({"config": json.dumps({"depth": 3})}, "do not fit"),
        ({"config": json.dumps({"paint_width": -1})}, "do not fit"),
        ({"tensors": {"codes": None}}, "do not fit"),
        ({"tensors": {"codes": torch.zeros(1)}}, "do not fit"),
        ({"tensors": {"extra": torch.zeros(1)}}, "do not fit"),
        ({"tensors": {"codes": torch.tensor([torch.nan])}}, "NaN"),
    ],
)
def test_foreign_weights_are_refused(tmp_path, changes, cause):
    with pytest.raises(IpganError, match=cause):
        load_model(rewritten(tmp_path / "w.safetensors", **changes))


@pytest.mark.parametrize("length", [0, 5, 1000, 1_000_000])
def test_a_cut_off_file_is_refused(tmp_path, length):
    (tmp_path / "w").write_bytes(bundled.WEIGHTS.read_bytes()[:length])
    with pytest.raises(IpganError, match="damaged"):
        load_model(tmp_path / "w")


def test_a_flipped_bit_is_noticed(model, tmp_path):
    save_model(model, tmp_path / "w")
    data = bytearray((tmp_path / "w").read_bytes())
    data[-100_000] ^= 1
    (tmp_path / "w").write_bytes(data)
    with pytest.raises(IpganError, match="damaged"):
        load_model(tmp_path / "w")


def test_a_git_lfs_pointer_is_named(tmp_path):
    (tmp_path / "w").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\n")
    with pytest.raises(IpganError, match="git lfs pull"):
        load_model(tmp_path / "w")


def test_a_pickle_is_never_run(tmp_path):
    class Tripwire:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    (tmp_path / "w.pt").write_bytes(pickle.dumps(Tripwire()))
    with pytest.raises(IpganError, match="pickled"):
        load_model(tmp_path / "w.pt")
    assert not (tmp_path / "ran").exists()


def test_a_repo_id_is_read_from_the_hubs_cache(model, tmp_path, monkeypatch):
    repo, commit = tmp_path / "models--someone--studio", "0" * 40
    (repo / "snapshots" / commit / "weights").mkdir(parents=True)
    (repo / "refs").mkdir()
    (repo / "refs" / "main").write_text(commit)
    shutil.copy(bundled.WEIGHTS, repo / "snapshots" / commit / "weights")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert load_model("someone/studio").styles == model.styles
    with pytest.raises(IpganError, match="neither a file nor a Hub repo"):
        load_model("someone/else")


@pytest.mark.parametrize("name", ["missing", "runs/best.safetensors", Path("someone/studio")])
def test_a_missing_file_is_not_sought_on_the_hub(name):
    with pytest.raises(IpganError, match="no weights file"):
        load_model(name)
