import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ipgan import IpganError, Settings, bundled
from ipgan.export.saved_settings import (
    MAX_BYTES,
    SHAPE,
    Document,
    Person,
    dump_document,
    dump_settings,
    fingerprint,
    load_document,
    load_settings,
)
from ipgan.settings import RANGES

VALID = st.builds(
    Settings,
    **{
        name: st.integers(r.low, r.high) if r.step >= 1 else st.floats(r.low, r.high)
        for name, r in RANGES.items()
    },
    noise_seed=st.integers(),
    style=st.none() | st.integers() | st.sampled_from(["comic", "oil"]),
    backdrop=st.sampled_from(["style", "transparent", "Teal", "#fc0"]),
    edits=st.lists(st.tuples(st.integers(0, 40), st.floats(-2, 2), st.floats(-2, 2)), max_size=4),
)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.just(10**400)
    | st.floats()
    | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("png"), inner),
    max_leaves=6,
)


@given(VALID, st.integers(0, 99) | st.just("all"))
def test_settings_round_trip_exactly(settings, face):
    assert load_settings(dump_settings(settings, face)) == (settings, face)


@given(VALID, st.lists(VALID, max_size=3))
def test_a_document_round_trips_and_reads_as_its_face_in_view(settings, shapes):
    others = tuple(
        Person(fingerprint(bytes(face)), face, settings.updated({n: getattr(s, n) for n in SHAPE}))
        for face, s in enumerate(shapes)
    )
    document = Document(settings, 7, fingerprint(b"me"), others, {"layout": "sticker", "dpi": 150})
    assert load_document(dump_document(document)) == document
    assert load_settings(dump_document(document)) == (settings, 7)


def test_a_face_has_its_own_shape_or_else_that_in_view_without_the_dragged_points():
    here, elsewhere, edits = fingerprint(b"a"), fingerprint(b"b"), [[3, 0.1, 0]]
    others = [{"photo": here, "face": 1, "nose": 1}, {"photo": elsewhere, "face": 2, "jaw": 1}]
    entries = {
        "photo": here,
        "face": 0,
        "alpha": 2,
        "style": "oil",
        "edits": edits,
        "others": others,
    }
    assert list(map(load_document(json.dumps(entries)).settings_for, range(3))) == [
        Settings(style="oil", alpha=2, edits=edits),
        Settings(style="oil", nose=1),
        Settings(style="oil", alpha=2),
    ]


def test_a_version_1_file_loads():
    text = '{"ipgan_settings": 1, "face": 2, "style": "comic", "edits": [[3, 0.05, -0.02]]}'
    assert load_document(text) == Document(Settings(style="comic", edits=[(3, 0.05, -0.02)]), 2)


@given(
    st.sampled_from(
        [*json.loads(dump_settings(Settings())), "colour", "photo", "others", "export"]
    ),
    JSON,
)
def test_any_value_is_taken_or_refused_in_one_line(name, value):
    try:
        settings, face = load_settings(json.dumps({name: value}))
    except IpganError as error:
        assert "\n" not in str(error) and len(str(error)) < 250
    else:
        assert all(r.low <= getattr(settings, n) <= r.high for n, r in RANGES.items())
        assert load_settings(dump_settings(settings, face)) == (settings, face)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_loads(tmp_path, encoding):
    settings = Settings(alpha=1.5, style="oil")
    (tmp_path / "s.json").write_text(dump_settings(settings, 2), encoding, newline="\r\n")
    assert load_settings(tmp_path / "s.json") == (settings, 2)


def test_whole_numbers_may_have_a_point():
    assert load_settings('{"face": 1.0, "size": 256.0, "style": 7.0}') == (
        Settings(size=256, style=7),
        1,
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b'{\n"alpha": 1,5\n}', "line 2"),
        (b'{"alpha": 1, "alpha": 2}', "twice"),
        (b'{"alpha": NaN}', "alpha must be"),
        (b'{"alhpa": 1}', "not a setting"),
        (b'{"ipgan_settings": 3}', "upgrade"),
        (b'{"photo": "me.jpg"}', "fingerprint"),
        (b'{"others": [{"face": 1}]}', "fingerprint"),
        (b'{"others": [{"style": "oil"}]}', "may hold photo, face, alpha"),
        (b'{"export": {"frame": "oak"}}', "may hold layout"),
        (b'{"face": -1}', "face must be"),
        (b'{"style": {"png": "!"}}', "embedded picture"),
        (b"[1]", "one JSON object"),
        (b"[" * 100_000, "not JSON"),
        (b"\xff\xd8\xff\xe0", "not JSON"),
        (b" " * (MAX_BYTES + 1), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_explained(data, cause):
    with pytest.raises(IpganError, match=cause):
        load_settings(data)


def test_a_reference_style_redraws_without_its_file(artist, portrait, tmp_path):
    reference = tmp_path / "reference.jpg"
    Image.open(bundled.EXAMPLES[1]).resize((2100, 2460)).save(reference, comment=b"SECRET")
    settings = Settings(style=reference, alpha=1.3, noise=0.4, edits=[(2, 0.03, -0.02)])
    picture, text = artist.draw(portrait, settings).image, dump_settings(settings)
    reference.unlink()
    loaded, _ = load_settings(text)
    assert artist.draw(bundled.EXAMPLES[0], loaded).image.tobytes() == picture.tobytes()
    assert "reference" not in text
