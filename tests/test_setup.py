"""`run.sh` on stand-in interpreters. They run the real check, and only pretend to install."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
INTERPRETER = """#!{python} -S
import os, pathlib, platform, runpy, sys

me, arguments = pathlib.Path(sys.argv[0]), sys.argv[1:]
if arguments[:2] == ["-m", "venv"]:
    folder = pathlib.Path(arguments[2], "bin")
    folder.mkdir(parents=True)
    if os.environ.get("FAIL") == "venv":
        sys.exit(1)
    (folder / "python").symlink_to(me)
    (folder / "pip").touch(0o755)
elif arguments[0] == "-m":
    print(arguments[1], "on {version}")
    sys.exit(os.environ.get("FAIL") == arguments[1])
elif arguments[0] == "-c":
    sys.executable = str(me)
    exec(arguments[1])
else:
    sys.version_info, sys.platform = tuple(map(int, "{version}".split("."))), "{system}"
    platform.python_version, platform.machine = lambda: "{version}", lambda: "{machine}"
    platform.mac_ver = lambda: ("{macos}",)
    runpy.run_path(arguments[0], run_name="__main__")
"""


class Computer:
    def __init__(self, folder):
        self.bin, self.clone = folder / "bin", folder / "my clone"
        self.bin.mkdir()
        for tool in ("cat", "cksum", "dirname", "rm"):
            (self.bin / tool).symlink_to(shutil.which(tool))
        shutil.copytree(ROOT / "scripts", self.clone / "scripts")
        for name in ("run.sh", "pyproject.toml", "requirements.txt"):
            shutil.copy(ROOT / name, self.clone)

    def install(self, name, version, system="linux", machine="x86_64", macos=""):
        facts = {"version": version, "system": system, "machine": machine, "macos": macos}
        (self.bin / name).write_text(INTERPRETER.format(python=sys.executable, **facts))
        (self.bin / name).chmod(0o755)
        return self.bin / name

    def run(self, **variables):
        environment = {k: v for k, v in os.environ.items() if k != "PYTHON"}
        environment |= {"PATH": str(self.bin), **variables}
        done = subprocess.run(
            [self.clone / "run.sh"], env=environment, capture_output=True, text=True
        )
        assert (done.returncode == 0) == ("ipgan on" in done.stdout)
        return done.stdout.splitlines(), done.stderr


@pytest.fixture
def computer(tmp_path):
    return Computer(tmp_path)


def test_the_oldest_python_that_the_package_declares_is_found_beside_an_older_one(computer):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    oldest = project["requires-python"].removeprefix(">=")
    computer.install("python3", f"3.{int(oldest[2:]) - 1}")
    computer.install(f"python{oldest}", oldest)
    assert computer.run() == ([f"pip on {oldest}", f"ipgan on {oldest}"], "")
    assert computer.run() == ([f"ipgan on {oldest}"], "")


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        (("3.9.6",), "Python 3.9.6, which is too old"),
        (("3.9.6", "darwin", "arm64", "10.16"), "too old"),
        (("3.12", "darwin", "x86_64", "15.1"), "Intel Macs"),
        (("3.12", "darwin", "arm64", "13.6"), "macOS 14 or newer"),
        ((), "There is no python3"),
    ],
)
def test_what_is_needed_is_said_before_anything_is_installed(computer, facts, cause):
    if facts:
        computer.install("python3", *facts)
    out, err = computer.run()
    assert not out and cause in err and "3.11 or newer" in err
    assert not (computer.clone / ".venv").exists()


def test_a_named_python_is_used_or_refused_but_never_swapped(computer):
    computer.install("python3", "3.12")
    out, err = computer.run(PYTHON=str(computer.install("old one", "3.9")))
    assert not out and "too old" in err
    mac = computer.install("new one", "3.13", "darwin", "arm64", "14.0")
    assert computer.run(PYTHON=str(mac))[0] == ["pip on 3.13", "ipgan on 3.13"]


@pytest.mark.parametrize("uninstalled", [False, True])
def test_a_venv_that_cannot_run_is_made_again(computer, uninstalled):
    old = computer.install("python3", "3.9")
    subprocess.run([old, "-m", "venv", computer.clone / ".venv"], check=True)
    if uninstalled:
        old.unlink()
    computer.install("python3.12", "3.12")
    out, err = computer.run()
    assert out == ["pip on 3.12", "ipgan on 3.12"] and "made again" in err


@pytest.mark.parametrize(("step", "advice"), [("venv", "python3-venv"), ("pip", "install failed")])
def test_a_failed_first_install_leaves_no_venv(computer, step, advice):
    computer.install("python3", "3.12")
    assert advice in computer.run(FAIL=step)[1]
    assert not (computer.clone / ".venv").exists()


def test_a_moved_clone_is_installed_again_and_a_failure_keeps_its_venv(computer):
    computer.install("python3", "3.12")
    computer.run()
    computer.clone = computer.clone.rename(computer.clone.with_name("moved"))
    assert computer.run(FAIL="pip")[0] == ["pip on 3.12"]
    assert (computer.clone / ".venv/bin/pip").exists()
    assert computer.run() == (["pip on 3.12", "ipgan on 3.12"], "")


def test_a_working_venv_without_pip_keeps_its_packages(computer):
    python, venv = computer.install("python3", "3.12"), computer.clone / ".venv"
    subprocess.run([python, "-m", "venv", venv], check=True)
    (venv / "bin/pip").rename(venv / "package")
    assert computer.run()[0] == ["ensurepip on 3.12", "pip on 3.12", "ipgan on 3.12"]
    assert (venv / "package").exists()
