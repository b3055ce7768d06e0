import re
from pathlib import Path

from PIL import Image


def test_the_library_examples_run(tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs" / "library.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert Image.open("caricature.png").size == (512, 512)
    assert Image.open("sticker.png").mode == "RGBA"
    assert names["again"] == names["settings"]
