import pytest

from train.cli import main
from train.data import toy

TINY = {
    "ipgan": "model.size=16 model.width=4 model.max_width=8 model.depth=1 model.style_dim=4 "
    "model.hidden=8 batch_size=2",
    "warpgan": "model.size=16 model.width=2 model.blocks=1 model.hidden=8 critic_width=4 "
    "critic_depth=2 batch_size=2",
}


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    return toy.write(tmp_path_factory.mktemp("toy"), size=32, people=8, each=4).folder


@pytest.fixture(scope="session")
def tiny():
    """The `--set` words that shrink each preset."""
    return {preset: words.split() for preset, words in TINY.items()}


@pytest.fixture
def fit_words(toy_data, tiny):
    def words(out, *more, preset="ipgan", steps=3):
        fixed = ["fit", "--cpu", "--preset", preset, "--data", toy_data, "--out", out]
        return list(map(str, [*fixed, "--steps", steps, "--set", *tiny[preset], *more]))

    return words


@pytest.fixture
def train_command(capsys):
    """Run `ipgan-train` in this process, check its exit code, and return all that it printed."""

    def run(*words, code=0):
        returned = main(list(map(str, words)))
        printed = "".join(capsys.readouterr())
        assert returned == code, printed
        return printed

    return run
