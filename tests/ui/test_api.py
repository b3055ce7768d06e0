"""The endpoints through `gradio_client`, checked against the library."""

import functools
import re
import shutil
import zipfile
from pathlib import Path
from unittest.mock import ANY

import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image
from playwright.sync_api import expect

from ipgan import Settings, bundled, export
from ipgan.export.saved_settings import load_document
from ipgan.groups import Member, draw_group, gather
from ipgan.pages import Page
from ipgan.settings import RANGES

DOCS = Path(__file__).parents[2] / "docs" / "api.md"


def test_only_the_documented_endpoints_are_public(client):
    info = client.view_api(return_format="dict")
    documented = set(re.findall(r"^\| `(/\w+)`", DOCS.read_text("utf-8"), re.M))
    assert set(info["named_endpoints"]) == documented
    assert not info["unnamed_endpoints"]
    parameters = info["named_endpoints"]["/caricature"]["parameters"]
    defaults = {each["parameter_name"]: each["parameter_default"] for each in parameters}
    assert Settings(**{name: defaults[name] for name in vars(Settings())}) == Settings()


def test_every_parameter_is_described(client):
    for endpoint in client.view_api(return_format="dict")["named_endpoints"].values():
        assert [
            p["label"] for p in endpoint["parameters"] if not p["python_type"]["description"]
        ] == []


def test_the_api_page_shows_snippets_that_run(visit, photos, tmp_path, monkeypatch):
    visit.button("Use via API").click()
    dialog = visit.page.get_by_role("dialog", name="API")
    expect(dialog).to_contain_text(RANGES["alpha"].help)
    expect(visit.page.get_by_text("Recorder")).to_have_count(0)
    shutil.copy(photos["hopper"], tmp_path / "me.jpg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    patient = functools.partial(
        Client, analytics_enabled=False, download_files=tmp_path, httpx_kwargs={"timeout": 300}
    )
    monkeypatch.setattr("gradio_client.Client", patient)
    results = {}
    for snippet in dialog.locator("pre").all_text_contents():
        exec(snippet, names := {})
        names["client"].close()
        results[re.search(r'api_name="(.+)"', snippet)[1]] = names["result"]
    assert results.keys() == set(re.findall(r"^\| `(/\w+)`", DOCS.read_text("utf-8"), re.M))
    assert Image.open(results["/caricature"][0]).size == (512, 512)
    assert [entry["files"] for entry in results["/batch"][1]] == [["me.png"]]


def test_caricature_is_the_librarys_picture_and_its_settings(client, artist, photos, difference):
    photo = photos["hopper"]
    path, text = client.predict(photo=handle_file(photo), alpha=1.5, api_name="/caricature")
    assert Image.open(path).format == "PNG"
    assert difference(Image.open(path), artist.draw(photo, alpha=1.5).image) < 0.01
    assert export.load_settings(text) == (Settings(alpha=1.5), "subject")


def test_a_body_is_drawn_as_the_library_draws_it(client, artist, photos, difference):
    outfit = {"body": "chef", "clothes": "teal", "build": "broad"}
    path, text = client.predict(handle_file(photos["hopper"]), **outfit, api_name="/caricature")
    assert export.load_settings(text)[0] == Settings(**outfit)
    assert difference(Image.open(path), artist.draw(photos["hopper"], **outfit).image) < 0.5


def test_a_style_can_be_an_uploaded_picture(client, artist, photos, difference):
    photo, style = photos["hopper"], photos["astronaut"]
    path, _ = client.predict(handle_file(photo), style=handle_file(style), api_name="/caricature")
    assert difference(Image.open(path), artist.draw(photo, style=style).image) < 0.01


def test_faces_points_and_styles_match_the_library(client, artist, photos, difference):
    group = handle_file(photos["group"])
    found = client.predict(group, api_name="/faces")
    boxes = [face.box for face in artist.find_faces(photos["group"])]
    np.testing.assert_allclose([face["box"] for face in found], boxes, atol=0.01)
    assert client.predict(handle_file(photos["blank"]), api_name="/faces") == []

    portrait = artist.prepare(photos["group"], 1)
    points = client.predict(group, face=1, alpha=2, api_name="/points")
    result = artist.draw(portrait, alpha=2)
    for name in ("points", "displacements", "origins", "handles"):
        np.testing.assert_allclose(points[name], getattr(result, name), atol=1e-4)

    gallery = client.predict(group, face=1, size=96, styles=["oil", 7], api_name="/styles")
    assert [each["style"] for each in gallery] == ["oil", "7"]
    for each in gallery:
        expected = artist.draw(portrait, size=96, style=each["style"]).image
        assert difference(Image.open(each["image"]), expected) < 0.01


def test_warnings_are_the_librarys(client, artist, photos):
    warnings = client.predict(handle_file(photos["tiny"]), api_name="/warnings")
    assert warnings and tuple(warnings) == artist.prepare(photos["tiny"]).warnings
    _, report = client.predict([handle_file(photos["tiny"])], size=64, api_name="/batch")
    assert report[0]["warnings"] == warnings


def test_a_batch_goes_on_past_a_bad_file(client, photos):
    files = [handle_file(photos[name]) for name in ("notes", "group")]
    path, report = client.predict(files, face="all", size=64, format="webp", api_name="/batch")
    names = ["group-face0.webp", "group-face1.webp"]
    assert zipfile.ZipFile(path).namelist() == [*names, "errors.txt"]
    assert "not a JPEG" in report[0]["error"]
    assert report[1] == {"photo": "group.png", "files": names, "error": None, "warnings": ANY}


def test_every_mistake_gets_one_sentence(client, photos):
    mistakes = [
        ({"photo": handle_file(photos["blank"])}, "No face was found"),
        ({"photo": handle_file(photos["cut"])}, "cut off"),
        ({"photo": None}, "handle_file"),
        ({"alpha": 9}, "alpha must be a number from 0 to 3"),
        ({"alpha": "much"}, "alpha must be a number"),
        ({"size": 99999}, "size must be a whole number"),
        ({"style": "cubist"}, "is not a style"),
        ({"face": 4}, "no face 4"),
        ({"face": "all"}, "a batch draws all"),
        ({"edits": [[0, 1]]}, "edits must be"),
        ({"layout": "mural"}, "layout must be"),
    ]
    for arguments, words in mistakes:
        with pytest.raises(AppError, match=words) as caught:
            client.predict(
                **{"photo": handle_file(photos["hopper"]), **arguments}, api_name="/caricature"
            )
        assert re.fullmatch(r"[^\n]+\.", caught.value.message)
    with pytest.raises(AppError, match="no photos"):
        client.predict([], api_name="/batch")
    with pytest.raises(AppError, match="1 to 24"):
        client.predict(handle_file(photos["hopper"]), styles=list(range(25)), api_name="/styles")


def test_the_documented_examples_run(app, photos, tmp_path, monkeypatch):
    for name, source in (("me.jpg", "hopper"), ("you.jpg", "astronaut"), ("party.png", "group")):
        shutil.copy(photos[source], tmp_path / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    code = "\n".join(re.findall(r"```python\n(.*?)```", DOCS.read_text("utf-8"), re.S))
    names = {}
    patient = f"{app.url!r}, httpx_kwargs={{'timeout': 300}}"
    exec(code.replace('"http://127.0.0.1:7860"', patient), names)
    names["client"].close()
    assert Image.open(tmp_path / "caricature.png").size == (512, 512)
    assert Image.open(names["sticker"]).mode == "RGBA"
    assert len(names["faces"]) == 2
    assert [entry["error"] for entry in names["report"]] == [None, None]


def test_a_group_is_the_librarys_and_its_settings_name_everyone(client, artist, photos):
    files = [photos["group"], photos["hopper"]]
    font = bundled.FONT.read_bytes()
    picture, text = client.predict(
        photos=[handle_file(file) for file in files],
        people=[{"photo": 1, "name": "Grace", "alpha": 2}],
        caption="Us",
        font=handle_file(bundled.FONT),
        page="4x6",
        dpi=60,
        api_name="/group",
    )
    members = [Member(1, own={"name": "Grace", "alpha": 2})]
    sitters = gather(artist, files, Settings(caption="Us", font=font), members)
    assert np.array_equal(Image.open(picture), draw_group(sitters, Page("4x6", dpi=60)))
    saved = load_document(text)
    assert [person.settings.name for person in saved.group] == ["Grace", "", ""]
    assert saved.export == {"layout": "group", "dpi": 60, "page": "4x6"}


def test_pages_and_packs_come_as_files(client, photos):
    photo = handle_file(photos["hopper"])
    page, _ = client.predict(photo=photo, page="4x6", dpi=60, format="pdf", api_name="/caricature")
    assert Path(page).read_bytes().startswith(b"%PDF")
    pack, _ = client.predict(photo=photo, layout="stickers", api_name="/caricature")
    assert len(zipfile.ZipFile(pack).namelist()) == 10
    with pytest.raises(AppError, match="must be uploaded"):
        client.predict(photo=photo, caption="Hi", font="font.ttf", api_name="/caricature")
