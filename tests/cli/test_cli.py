import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from ipgan import bundled
from ipgan.cli import main
from ipgan.faces.quality import SMALL

ROOT = Path(__file__).parents[2]


@pytest.fixture
def ipgan(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds me.jpg; returns its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(bundled.EXAMPLES[0], "me.jpg")

    def run(line):
        try:
            code = main(shlex.split(line))
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "ipgan", *map(str, arguments)]
    log = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip() for line in log.splitlines()}


def test_help_imports_nothing_slow():
    modules = imported_by("draw", "--help")
    assert "argparse" in modules
    assert not modules & {"torch", "numpy", "gradio"}


def test_drawing_imports_neither_gradio_nor_extras(tmp_path):
    modules = imported_by("draw", bundled.EXAMPLES[0], "-o", tmp_path)
    assert (tmp_path / "astronaut.png").exists()
    assert not modules & {"gradio", "matplotlib.pyplot", "torchvision", "huggingface_hub"}


def test_flags_draw_what_the_library_draws(ipgan, artist):
    flags = (
        "--alpha 1.5 --noise 0.3 --noise-seed -4 --style 7 --strength 0.8 --size 200 --nose -0.5"
    )
    assert ipgan(f"draw me.jpg -o a.png {flags} --edit 3 0.02 -0.01 --device cpu") == (
        0,
        "a.png\n",
        "",
    )
    settings = dict(alpha=1.5, noise=0.3, noise_seed=-4, style=7, strength=0.8, size=200, nose=-0.5)  # noqa: C408
    wanted = artist.draw("me.jpg", edits=[(3, 0.02, -0.01)], **settings).image
    assert Image.open("a.png").tobytes() == wanted.tobytes()


def test_saved_settings_redraw_and_flags_win(ipgan, group):
    group.save("us.png")
    assert ipgan("draw us.png -o a.png --face 1 --style me.jpg --save-settings s.json")[0] == 0
    assert ipgan("draw us.png -o b.png --settings s.json")[0] == 0
    assert ipgan("draw us.png -o c.png --settings s.json --size 64")[0] == 0
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    assert Image.open("c.png").size == (64, 64)


def test_a_folder_is_drawn_past_its_bad_file(ipgan):
    Path("bad.jpg").write_text("oops")
    code, out, err = ipgan("draw . --format webp")
    assert (code, Path(out.strip())) == (1, Path("caricatures/me.webp"))
    assert "bad.jpg: The file is not" in err and "1 of 2" in err


def test_subfolders_are_kept_and_all_else_is_named(ipgan):
    Path("team/new").mkdir(parents=True)
    for name in ("anna.jpg", "anna.png"):
        shutil.copy("me.jpg", Path("team/new", name))
    Path("team/notes.txt").write_text("oops")
    for _ in range(2):  # The second run must not draw the first one's pictures.
        code, out, err = ipgan("draw team -o team/drawn --size 64 --overwrite")
        assert (code, out.split()) == (0, ["team/drawn/new/anna-2.png", "team/drawn/new/anna.png"])
        assert "team/notes.txt is skipped" in err
        assert "anna.jpg is drawn under another name: team/drawn/new/anna-2.png" in err
    assert "team/drawn is skipped" in err and err.count("\n") == 3


@pytest.mark.parametrize("out", ["2024.05", "x.pdf/", "St. Ives"])
def test_a_folder_may_have_a_dot_in_its_name(ipgan, out):
    assert ipgan(f"draw me.jpg -o '{out}' --size 64") == (0, f"{Path(out, 'me.png')}\n", "")


@pytest.mark.parametrize(("out", "file"), [("a.png", "a.png"), ("out", "out/small.png")])
def test_a_poor_photo_is_drawn_with_a_warning(ipgan, out, file):
    Image.open("me.jpg").reduce(3).save("small.png")
    warning = f"ipgan: small.png: warning: {SMALL}\n"
    assert ipgan(f"draw small.png -o {out} --size 64") == (0, f"{file}\n", warning)


def test_a_file_is_replaced_only_when_asked(ipgan):
    Path("a.jpg").write_text("old")
    assert "--overwrite" in ipgan("draw me.jpg -o a.jpg")[2]
    assert Path("a.jpg").read_text() == "old"
    assert ipgan("draw me.jpg -o a.jpg --overwrite --dpi 300")[0] == 0
    assert Image.open("a.jpg").info["dpi"] == (300, 300)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("draw me.jpg --alpha 4", "from 0 to 3, not 4."),
        ("draw me.jpg --alpha nan", "from 0 to 3"),
        ("draw me.jpg --size big", "--size"),
        ("draw me.jpg --style crayon", "not a style"),
        ("draw me.jpg --style gone.png", "gone.png"),
        ("draw me.jpg --face 3", "no face 3"),
        ("draw me.jpg --device abacus", "abacus"),
        ("draw me.jpg --weights me.jpg", "not safetensors"),
        ("draw me.jpg --settings me.jpg", "not JSON"),
        ("draw gone.jpg", "no such file"),
        ("draw me.jpg -o me.jpg --overwrite", "never overwritten"),
        ("draw me.jpg --save-settings me.jpg --overwrite", "never overwritten"),
        ("draw me.jpg -o a.png --save-settings a.png --overwrite", "both"),
        ("draw me.jpg -o me.jpg/a.png", "cannot be written: not a directory"),
        ("draw me.jpg -o a.tif", "png or jpeg or webp"),
        ("draw me.jpg -o x.tiff", "For a folder, write -o x.tiff/"),
        ("draw me.jpg -o x.SVG --format png", "'.SVG'"),
        ("draw me.jpg -o x.mp4 --layout animation", "gif or webp"),
        ("draw me.jpg -o a.png --format webp", "webp"),
        ("draw me.jpg -o a.png --face all", "give -o a folder"),
        ("draw me.jpg -o a.jpg --layout sticker", "transparent"),
        ("", "COMMAND"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(ipgan, line, cause):
    code, out, err = ipgan(line)
    assert code in (1, 2) and not out
    assert cause in err and err.count("\n") == 1
    assert [path.read_bytes() for path in Path().iterdir()] == [bundled.EXAMPLES[0].read_bytes()]


def test_faces_and_styles_are_listed(ipgan, artist):
    (face,) = json.loads(ipgan("faces me.jpg --json")[1])
    left, top, right, bottom = face["box"]
    assert left < 224 < right and top < 127 < bottom
    assert len(ipgan("faces me.jpg")[1].splitlines()) == 2
    assert tuple(ipgan("styles")[1].split()) == artist.styles


def test_the_examples_in_the_docs_run(ipgan, group):
    block = (ROOT / "docs/cli.md").read_text("utf-8").split("```sh\n")[1].split("```")[0]
    Path("team").mkdir()
    for name in ("painting.jpg", "team/hopper.jpg", "a.jpg", "b.jpg"):
        shutil.copy(bundled.EXAMPLES[1], name)
    group.save("party.jpg")
    for line in block.splitlines():
        code, out, err = ipgan(line.removeprefix("ipgan "))
        assert (code, err) == (0, "")
        pictures = [path for path in out.splitlines() if not path.endswith((".pdf", ".zip"))]
        assert all(Image.open(path).width >= 256 for path in pictures) and out


def test_saved_settings_redraw_a_page_with_its_words(ipgan):
    flags = "--page 4x6 --orientation landscape --margin 3 --dpi 60 --format jpeg --body wave"
    words = "--caption '<b>$5 & 100%</b>' --name Zoë --bubble Hi"
    assert ipgan(f"draw me.jpg -o first {flags} {words} --save-settings card.json")[0] == 0
    assert ipgan("draw me.jpg -o again --settings card.json")[0] == 0
    assert Path("again/me.jpg").read_bytes() == Path("first/me.jpg").read_bytes()
    assert Image.open("again/me.jpg").size == (360, 240)
    assert ipgan("draw me.jpg -o other --settings card.json --layout sticker")[0] == 0
    assert Image.open("other/me.png").size == (512, 512)


def test_saved_settings_redraw_a_group_from_its_photos_in_any_order(ipgan, group):
    group.save("us.png")
    people = "--person us.png:0 name=007 alpha=2 --person me.jpg bubble=Hi"
    flags = f"--layout group --page a4 --dpi 50 --caption Us {people} --bodies wave cheer"
    assert ipgan(f"draw me.jpg us.png -o gift.pdf {flags} --save-settings gift.json")[0] == 0
    saved = json.loads(Path("gift.json").read_text())["group"]
    assert [(each["name"], each["alpha"], each["body"], each["bubble"]) for each in saved] == [
        ("007", 2, "wave", ""),
        ("", 1, "cheer", "Hi"),
    ]
    assert ipgan("draw us.png me.jpg -o again --settings gift.json")[0] == 0
    assert Path("again/group.pdf").read_bytes() == Path("gift.pdf").read_bytes()
    assert ipgan("draw us.png me.jpg -o again --settings gift.json --alpha 0")[0] == 0
    assert Path("again/group-2.pdf").read_bytes() != Path("gift.pdf").read_bytes()
    assert "not among these" in ipgan("draw me.jpg -o short.pdf --settings gift.json")[2]


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--caption 你好", "give a font"),
        ("--caption Hi --font me.jpg", "TrueType"),
        ("--names Ann", "need --layout group"),
        ("--layout group --names Ann Ben", "2 for a group of 1"),
        ("--layout group --person you.jpg", "one of the photos"),
        ("--layout group --person me.jpg Ann", "SETTING=VALUE"),
        ("--layout group --person me.jpg alpha=much", "alpha must be a number"),
        ("--page avatar --bubble Hi", "no more words"),
    ],
)
def test_a_gift_that_cannot_be_made_says_why(ipgan, flags, says):
    code, _, errors = ipgan(f"draw me.jpg -o gift.png {flags}")
    assert (code, says in errors, Path("gift.png").exists()) == (1, True, False)
