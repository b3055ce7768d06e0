from pathlib import Path

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ipgan import IpganError, Settings, bundled
from ipgan.export import dump_settings, load_settings
from ipgan.text import fonts
from ipgan.text.fitting import fit
from ipgan.text.fonts import typeset

DEJAVU = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf"
ARMENIAN = "Բարեւ ♥"


def written(words, font=None, width=300, height=80):
    image = Image.new("RGBA", (width + 100, height + 100))
    fit(typeset(words, font), width, height).draw(image, complex(*image.size) / 2, "black")
    return image


@settings(max_examples=30)
@given(st.text("WifjÅỆgЖΩ!  ", max_size=120).filter(str.strip), st.integers(150, 600))
def test_words_stay_in_their_space_and_none_is_lost(words, width):
    words = Settings(caption=words).caption
    left, top, right, bottom = written(words, width=width).getbbox()
    assert min(left, top) >= 47 and right <= width + 53 and bottom <= 133
    assert "".join(fit(typeset(words), width, 80).lines).replace(" ", "") == words.replace(" ", "")


def test_words_fill_their_space_and_break_where_asked():
    left, _, right, _ = written("Happy birthday to you", height=45).getbbox()
    assert right - left > 280
    assert fit(typeset("One\ntwo three"), 2000, 80).lines == ("One", "two three")
    assert fit(typeset("aaa aaa aaa aaa"), 300, 160).lines == ("aaa aaa", "aaa aaa")
    assert fit(typeset("W" * 120), 300, 80).lines == ("W" * 30,) * 4


def test_accents_are_drawn_however_they_were_typed():
    composed, apart = (
        Settings(name=name).name for name in ("Zoë Nguyễn", "Zoe\u0308 Nguye\u0302\u0303n")
    )
    assert written(composed) == written(apart) != written("Zoe Nguyen")
    assert written("\u200eZoë\ufe0f") == written("Zoë")


@pytest.mark.parametrize(
    ("words", "named"), [("Hi 你", "你 \\(U\\+4F60"), ("🎂", "U\\+1F382"), ("a\x07", "U\\+0007")]
)
def test_a_missing_character_is_named(words, named):
    with pytest.raises(IpganError, match=f"lacks {named}|lacks . \\({named}"):
        typeset(words)


def test_a_users_font_gives_its_script_and_is_saved_with_the_settings():
    with pytest.raises(IpganError, match="give a font"):
        typeset(ARMENIAN)
    assert written("Hello", DEJAVU) != written("Hello")
    text = dump_settings(Settings(caption=ARMENIAN, font=DEJAVU))
    assert len(text) < DEJAVU.stat().st_size / 4
    assert written(ARMENIAN, load_settings(text)[0].font) == written(ARMENIAN, DEJAVU)


def test_words_that_need_shaping_are_refused_without_it(monkeypatch):
    monkeypatch.setattr(fonts.features, "check", lambda _: False)
    with pytest.raises(IpganError, match="FriBiDi"):
        typeset("שלום", DEJAVU)
    assert typeset(ARMENIAN, DEJAVU).words == ARMENIAN


@pytest.mark.parametrize(
    "font",
    [bundled.EXAMPLES[0], DEJAVU.read_bytes()[:900], Path("none")],
    ids=["photo", "cut", "absent"],
)
def test_a_bad_font_is_refused(font):
    with pytest.raises(IpganError, match="The font"):
        typeset("Hi", font)


def test_a_settings_file_cannot_name_a_font_to_open():
    with pytest.raises(IpganError, match="embedded font"):
        load_settings(f'{{"font": "{DEJAVU.as_posix()}"}}')


@pytest.mark.parametrize(
    "values", [{"caption": "x" * 121}, {"name": 7}, {"bubble": "a\nb\nc\nd\ne"}, {"font": "a.ttf"}]
)
def test_bad_words_are_refused(values):
    with pytest.raises(IpganError, match=next(iter(values))):
        Settings(**values)


@pytest.mark.parametrize("body", ["bust", "wave"])
def test_words_leave_the_face_clear_and_the_handles_on_it(artist, portrait, body):
    one, other = (
        artist.draw(portrait, body=body, caption=f"{word} day", name=word, bubble=f"{word}!")
        for word in ("Good", "Doog")
    )
    changed = (np.asarray(one.image) != np.asarray(other.image)).any(2)
    left, top, right, bottom = (round((side + 1) * 256) for side in one.figure.face)
    assert changed[:top].any() or changed[:bottom, right:].any()
    assert changed[bottom:].any() and not changed[top:bottom, left:right].any()
    # The same face lies within the box that each picture reports.
    plain = artist.draw(portrait, body=body)
    faces = (
        np.asarray(
            each.image.resize((24, 24), box=[(s + 1) * 256 for s in each.figure.face]), float
        )
        for each in (one, plain)
    )
    assert np.abs(np.subtract(*faces))[4:-4, 4:-4].mean() < 6
