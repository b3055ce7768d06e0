"""`fit` and `export`, as a user runs them."""

import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from PIL import Image
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from ipgan import IpganError
from ipgan.nets.checkpoints import load_model
from train.average import Average
from train.commands import PRESETS
from train.loop import LoopOptions, Recipe, fit
from train.objectives.ipgan import IpganObjective
from train.options import with_changes
from train.presets import OBJECTIVES
from train.trainer import Batches

ROOT = Path(__file__).parents[2]
CHECKPOINT = "checkpoint.safetensors"


def log(run):
    return [json.loads(line) for line in (run / "log.jsonl").read_text().splitlines()]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_the_command_offers_every_preset():
    assert set(PRESETS) == set(OBJECTIVES)


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("ipgan", "model.reverse=true negatives=true saturating=true fold=1 clip_norm=1"),
        ("ipgan", "adv=0"),
        ("ipgan", "--precision bf16"),
        ("warpgan", "--precision bf16"),
        ("warpgan", "pretrain_steps=1 model.texture=false"),
        *(("warpgan", f"model.warp={w}") for w in ("projective", "dense", "landmarks", "none")),
    ],
)
def test_each_variant_trains_and_exports(train_command, fit_words, tmp_path, preset, changes):
    run, weights = tmp_path / "run", tmp_path / "out" / "w.safetensors"
    assert "3 of 3" in train_command(*fit_words(run, *changes.split(), preset=preset))
    train_command("export", run, "-o", weights, "--half")
    assert load_model(weights).preset == preset
    assert log(run)[-1]["generator/gradient"] > 0


def test_a_run_leaves_curves_sheets_and_fitted_styles(train_command, fit_words, tmp_path):
    train_command(*fit_words(tmp_path, "--log-every", 1, "--sample-every", 2))
    curves = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    logged = [line["generator/rec"] for line in log(tmp_path)]
    assert [event.value for event in curves.Scalars("generator/rec")] == pytest.approx(logged)
    assert [event.step for event in curves.Images("samples")] == [2, 3]
    assert Image.open(tmp_path / "samples" / "0000002.png").size == (110, 110)
    assert load_model(tmp_path / "weights.safetensors").style_mean.all()


def test_bf16_is_really_used(train_command, fit_words, tmp_path, monkeypatch):
    kinds, losses = [], IpganObjective.losses

    def watched(self, phase, batch, step):
        terms = losses(self, phase, batch, step)
        kinds.append((batch["painted"].dtype, batch["grid"].dtype))
        return terms

    monkeypatch.setattr(IpganObjective, "losses", watched)
    train_command(*fit_words(tmp_path, "--precision", "bf16", steps=1))
    assert set(kinds) == {(torch.bfloat16, torch.float32)}


def test_a_dry_run_writes_nothing(train_command, fit_words, tmp_path):
    described = json.loads(train_command(*fit_words(tmp_path / "run", "rec=3", "--dry-run")))
    assert described["options"]["rec"] == 3 and described["first_step"]["generator/rec"] > 0
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("preset", "change"), [("ipgan", "r1=1"), ("warpgan", "pretrain_steps=2")])
def test_a_run_out_of_time_resumes_exactly(train_command, fit_words, tmp_path, preset, change):
    whole, broken = (fit_words(tmp_path / name, change, preset=preset, steps=5) for name in "ab")
    train_command(*whole)
    for done in (1, 2, 3):
        assert f"{done} of 5" in train_command(*broken, "--minutes", 0)
    train_command(*broken, "--workers", 1)
    assert (tmp_path / "a" / CHECKPOINT).read_bytes() == (tmp_path / "b" / CHECKPOINT).read_bytes()


@pytest.mark.parametrize(
    ("number", "workers"), [(signal.SIGKILL, 0), (signal.SIGTERM, 0), (signal.SIGTERM, 1)]
)
def test_a_killed_run_resumes_exactly(train_command, fit_words, tmp_path, number, workers):
    pace = "--checkpoint-every", 7, "--log-every", 1
    whole, broken = (fit_words(tmp_path / name, *pace, steps=40) for name in "ab")
    threads = {**os.environ, "OMP_NUM_THREADS": str(torch.get_num_threads())}
    command = [sys.executable, "-m", "train", *broken, "--workers", str(workers)]
    with subprocess.Popen(command, cwd=ROOT, env=threads, process_group=0) as process:
        while not (tmp_path / "b" / "weights.safetensors").exists() and process.poll() is None:
            time.sleep(0.005)
        os.killpg(process.pid, number)  # As a scheduler does.
    assert process.returncode == (0 if number == signal.SIGTERM else -number)
    assert 7 <= load_file(tmp_path / "b" / CHECKPOINT)["step"] < 40
    train_command(*broken)
    train_command(*whole)
    assert (tmp_path / "a" / CHECKPOINT).read_bytes() == (tmp_path / "b" / CHECKPOINT).read_bytes()
    assert log(tmp_path / "a") == log(tmp_path / "b")


def test_workers_end_when_one_of_them_fails(tiny, toy_data, tmp_path):
    data = shutil.copytree(toy_data, tmp_path / "data")
    for path in data.rglob("*.png"):
        path.write_bytes(b"")
    options = with_changes(IpganObjective.options_type(), tiny["ipgan"])
    with pytest.raises(IpganError, match="worker") as caught:
        fit(Recipe(IpganObjective, options, data), tmp_path / "run", LoopOptions(workers=1))
    assert caught.traceback and not multiprocessing.active_children()


def test_a_device_without_foreach_kernels_trains(train_command, fit_words, tmp_path, monkeypatch):
    """MPS is one."""
    for name in ("_has_foreach_support", "_device_has_foreach_support"):
        monkeypatch.setattr(torch.nn.utils.clip_grad, name, lambda *_: False)
    assert "1 of 1" in train_command(*fit_words(tmp_path, "clip_norm=1", steps=1))


@pytest.mark.parametrize("fault", ["loss", "gradient"])
def test_a_nan_keeps_the_last_checkpoint(train_command, fit_words, tmp_path, monkeypatch, fault):
    losses = IpganObjective.losses

    def poisoned(self, phase, batch, step):
        terms = losses(self, phase, batch, step)
        if step == 3:
            terms["adv"] = (
                terms["adv"] * torch.nan if fault == "loss" else (terms["adv"] * 0).sqrt()
            )
        return terms

    monkeypatch.setattr(IpganObjective, "losses", poisoned)
    printed = train_command(*fit_words(tmp_path, "--checkpoint-every", 2, steps=9), code=1)
    assert "diverged at step 4" in printed
    saved = load_file(tmp_path / CHECKPOINT)
    assert saved["step"] == 2 and all(tensor.isfinite().all() for tensor in saved.values())


def test_another_run_is_never_overwritten(train_command, fit_words, tmp_path):
    train_command(*fit_words(tmp_path / "run"))
    before = contents(tmp_path)
    assert "rec is 10.0, not 5.0" in train_command(*fit_words(tmp_path / "run", "rec=5"), code=1)
    assert "seed" in train_command(*fit_words(tmp_path / "run", "--seed", 1), code=1)
    assert "neither empty nor a run" in train_command(*fit_words(tmp_path), code=1)
    with FileLock(tmp_path / "run" / ".lock"):
        assert "Another process" in train_command(*fit_words(tmp_path / "run"), code=1)
    weights = tmp_path / "run" / "weights.safetensors"
    assert "exists" in train_command("export", tmp_path / "run", "-o", weights, code=1)
    assert contents(tmp_path) == before


def test_changed_data_does_not_resume(train_command, fit_words, toy_data, tmp_path):
    data = shutil.copytree(toy_data, tmp_path / "data")
    words = fit_words(tmp_path / "run", "--data", data, "--minutes", 0)
    train_command(*words)
    manifest = json.loads((data / "dataset.json").read_text())
    manifest["items"].pop()
    (data / "dataset.json").write_text(json.dumps(manifest))
    assert "data_digest" in train_command(*words, code=1)


def test_init_starts_from_exported_weights(train_command, fit_words, tmp_path):
    train_command(*fit_words(tmp_path / "a"))
    raw, averaged = tmp_path / "raw.safetensors", tmp_path / "a" / "weights.safetensors"
    train_command("export", tmp_path / "a", "-o", raw, "--raw")
    train_command(*fit_words(tmp_path / "b", "learning_rate=0", "--init", raw, "--seed", 1))
    files = raw, tmp_path / "b" / "weights.safetensors", averaged
    start, end, mean = (load_model(file).encoder[0].weight for file in files)
    assert torch.equal(start, end) and not torch.equal(start, mean)
    other = fit_words(tmp_path / "c", "--init", raw, preset="warpgan")
    assert "do not fit" in train_command(*other, code=1)


def test_the_average_warms_up_and_copies_buffers():
    model = torch.nn.BatchNorm1d(1)
    average, expected = Average(model, 0.5), 0.0
    for step in range(20):
        torch.nn.init.constant_(model.weight, step)
        model.running_mean.fill_(-step)
        average.update(step)
        decay = min(0.5, step / (step + 9))
        expected = decay * expected + (1 - decay) * step
        assert average.current().weight.item() == pytest.approx(expected)
        assert average.current().running_mean == -step


def test_two_processes_average_their_gradients(train_command, fit_words, tmp_path, monkeypatch):
    """They must match one process that is given both of their batches."""
    launcher = ["torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    command = [sys.executable, "-m", *launcher, "--nproc-per-node", "2", "-m", "train"]
    words = fit_words(tmp_path / "two", "--log-every", 1, steps=3)
    subprocess.run([*command, *words], cwd=ROOT, check=True, timeout=600)

    single = Batches.__getitem__

    def joined(self, step):
        parts = [single(Batches(self.source, self.seed, rank), step) for rank in (0, 1)]
        assert not torch.equal(parts[0]["source"], parts[1]["source"])
        return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}

    monkeypatch.setattr(Batches, "__getitem__", joined)
    train_command(*fit_words(tmp_path / "one", "--log-every", 1, steps=3))
    for two, one in zip(log(tmp_path / "two"), log(tmp_path / "one"), strict=True):
        for name in ("generator/total", "generator/gradient", "discriminator/gradient"):
            assert two[name] == pytest.approx(one[name], rel=2e-3)
    assert "processes is 2, not 1" in train_command(*words, code=1)
