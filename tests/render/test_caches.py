"""A portrait does again the work whose inputs have changed, and no other."""

from dataclasses import fields, replace
from pathlib import Path
from unittest.mock import Mock

import matplotlib
import pytest
import torch

from ipgan import Settings, bundled
from ipgan.geometry import fold_guard
from ipgan.portrait import Memo
from ipgan.settings import FEATURES

START = Settings(noise=0.5, strength=0.5)
CHANGES = {
    "alpha": 1.5,
    "noise": 1,
    "noise_seed": 1,
    "style": bundled.EXAMPLES[1].read_bytes(),
    "strength": 1,
    "size": 600,
    "backdrop": "original",
    "edits": [(4, 0, 0.1)],
    **dict.fromkeys(FEATURES, 1),
    **dict.fromkeys(("caption", "name", "bubble"), "Hello"),
    "font": Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSerif.ttf"),
}
OF_THE_BODY = {"body": "wave", "clothes": "teal", "build": "broad"}
"""These show only at full strength."""
CHANGES |= OF_THE_BODY


def fresh(portrait):
    return replace(portrait, memo=Memo())


@pytest.mark.parametrize("name", CHANGES)
def test_no_setting_draws_a_stale_picture(artist, portrait, name):
    start = replace(START, strength=1) if name in OF_THE_BODY else START
    start = replace(start, caption="Hi" if name == "font" else "")
    used, changed = fresh(portrait), start.updated({name: CHANGES[name]})
    before, after = (artist.draw(used, each).image.tobytes() for each in (start, changed))
    assert before != after == artist.draw(fresh(portrait), changed).image.tobytes()


def test_those_are_all_the_settings_of_a_portrait():
    assert set(CHANGES) == {field.name for field in fields(Settings)}


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        ({}, set()),
        ({"alpha": 2}, {"unfolded"}),
        ({"edits": [(4, 0, 0.1)]}, {"unfolded"}),
        ({"noise_seed": 1}, {"control", "unfolded"}),
        ({"style": "ink"}, {"decode", "medium"}),
    ],
)
def test_only_what_a_change_touches_is_done_again(artist, portrait, monkeypatch, change, redone):
    portrait = fresh(portrait)
    artist.draw(portrait, START)
    owners = {"unfolded": fold_guard} | dict.fromkeys(("control", "decode", "medium"), artist.model)
    spies = {name: Mock(wraps=getattr(owner, name)) for name, owner in owners.items()}
    for name, spy in spies.items():
        monkeypatch.setattr(owners[name], name, spy)
    artist.draw(portrait, START, **change)
    assert {name for name, spy in spies.items() if spy.called} == redone


def test_a_tensor_is_known_by_its_values_and_shape(portrait):
    portrait, calls = fresh(portrait), []

    def stage(_portrait, values):
        calls.append(values.tolist())

    for values in (torch.ones(2), torch.ones(2), torch.ones(1, 2), torch.zeros(1, 2)):
        portrait.cached(stage, values)
    assert calls == [[1, 1], [[1, 1]], [[0, 0]]]
