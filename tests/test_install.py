"""The wheel holds everything, and works away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parent.parent
FOLDERS = {
    "ipgan": "ipgan",
    "train": "ipgan/train",
    "assets": "ipgan/assets",
    "weights": "ipgan/weights",
}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
    for name in ("pyproject.toml", "requirements.txt", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=source, check=True
    )
    return next((source / "dist").glob("*.whl"))


def test_the_wheel_holds_every_file_under_one_name(wheel):
    source = wheel.parent.parent
    wanted = {
        f"{target}/{path.relative_to(source / folder).as_posix()}"
        for folder, target in FOLDERS.items()
        for path in (source / folder).rglob("*.*")
    }
    assert {
        name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name
    } == wanted


def test_the_installed_commands_run(wheel, tmp_path):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site]
    subprocess.run([*pip, wheel], check=True)

    def run(command, *arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        subprocess.run(
            [site / "bin" / command, *arguments], cwd=tmp_path, env=environment, check=True
        )

    run("ipgan", "draw", site / "ipgan/assets/hopper.jpg", "-o", "out.png")
    run("ipgan-train", "--help")
    assert Image.open(tmp_path / "out.png").size == (512, 512)
