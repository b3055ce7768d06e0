import sys

import numpy as np
import pytest
import torch
from PIL import Image, ImageFilter

from ipgan import IpganError, bundled
from ipgan.faces import FanFinder, make_finder, mtcnn
from ipgan.faces.networks import Network
from ipgan.images import load_image, open_photo

PHOTO = load_image(bundled.EXAMPLES[0])
FIVE = np.array([(203, 101), (247, 103), (224, 127), (202, 141), (246, 143)], float)
"""Model-labelled on the astronaut photo."""


@pytest.fixture(scope="module")
def finder():
    return make_finder("mtcnn")


def found(finder, image):
    return next(filter(None, finder.passes(open_photo(image))), [])


def miss(face, five):
    """The mean distance between two sets of five points, in eye spans."""
    return np.linalg.norm(face.five - five, axis=1).mean() / np.linalg.norm(five[0] - five[1])


def crowd(rows, columns, side):
    head = PHOTO.crop((135, 25, 315, 205)).resize((side, side), Image.Resampling.LANCZOS)
    return Image.fromarray(np.tile(head, (rows, columns, 1)))


@pytest.mark.parametrize(
    ("name", "pools", "side"),
    [("PNet", (2, 0, 0), 31), ("RNet", (3, 3, 0), 24), ("ONet", (3, 3, 2, 0), 48)],
)
def test_the_networks_match_facenet_pytorch(name, pools, side):
    import facenet_pytorch

    pixels = np.random.default_rng(0).uniform(-1, 1, (40, side, side, 3)).astype(np.float32)
    logits, outputs = Network(name.lower(), pools)(pixels)
    with torch.no_grad():
        *heads, chances = getattr(facenet_pytorch, name)()(torch.tensor(pixels).permute(0, 3, 1, 2))
    np.testing.assert_allclose(outputs, torch.cat(heads, 1).movedim(1, -1), atol=1e-4)
    np.testing.assert_allclose(1 / (1 + np.exp(-logits)), chances[:, 1], atol=1e-4)


@pytest.mark.parametrize(
    ("image", "five"),
    [
        pytest.param(PHOTO, FIVE, id="clean"),
        pytest.param(PHOTO.point(lambda v: v // 12), FIVE, id="dark"),
        pytest.param(PHOTO.point(lambda v: v * 1.5 + 30), FIVE, id="overexposed"),
        pytest.param(PHOTO.convert("L").point(lambda v: 100 + v // 4), FIVE, id="faded"),
        pytest.param(PHOTO.filter(ImageFilter.GaussianBlur(4)), FIVE, id="blurred"),
        pytest.param(PHOTO.reduce(6), FIVE / 6, id="tiny"),
        pytest.param(PHOTO.crop((185, 80, 265, 165)), FIVE - (185, 80), id="tight"),
        pytest.param(PHOTO.resize((3072, 3072)), FIVE * 6, id="large"),
    ],
)
def test_hard_photos_give_the_same_landmarks(finder, image, five):
    assert miss(found(finder, image)[0], five) < 0.12


@pytest.mark.parametrize("degrees", [30, 45, 90, 135, 180, 270])
def test_a_turned_face_keeps_the_order_of_its_landmarks(finder, degrees):
    turned = ((FIVE - 256) @ [1, 1j]) * np.exp(-1j * np.radians(degrees))
    faces = found(finder, PHOTO.rotate(degrees, Image.Resampling.BICUBIC))
    assert miss(faces[0], np.column_stack([turned.real, turned.imag]) + 256) < 0.12


@pytest.mark.parametrize("degrees", [0, 90])
def test_every_small_face_of_a_crowd_is_found_once(finder, degrees):
    photo = Image.new("RGB", (800, 600), "grey")
    photo.paste(crowd(3, 7, 56), (100, 200))
    assert len(found(finder, photo.rotate(degrees, expand=True))) == 21


def test_the_quick_search_agrees_with_the_full_one(finder, group):
    faces = found(finder, group)
    assert [face.five[2][0] > 520 for face in faces] == [True, False]
    assert finder.largest(open_photo(group))[0] == faces[0]


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 3000), (11, 13), (300, 200)])
def test_noise_of_any_shape_holds_no_face(finder, size):
    noise = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    assert finder.largest(open_photo(noise)) == found(finder, noise) == []


def test_too_many_faces_are_refused(finder, monkeypatch):
    monkeypatch.setattr(mtcnn, "MAX_FACES", 5)
    with pytest.raises(IpganError, match="limit of 5 faces"):
        found(finder, crowd(2, 3, 90))


def test_an_unknown_or_uninstalled_finder_is_explained(monkeypatch):
    with pytest.raises(IpganError, match="mtcnn or fan"):
        make_finder("haar")
    monkeypatch.setitem(sys.modules, "face_alignment", None)
    with pytest.raises(IpganError, match="'fan' extra"):
        make_finder("fan")


def test_fan_loads_its_weights_and_maps_landmarks_back(tmp_path, monkeypatch):
    """The real loader reads stand-in weights; a hook then makes the network find a red dot."""
    import face_alignment

    (tmp_path / "hub" / "checkpoints").mkdir(parents=True)
    name = face_alignment.api.models_urls["2DFAN-4"].rsplit("/", 1)[1]
    torch.save(face_alignment.models.FAN(4).state_dict(), tmp_path / "hub" / "checkpoints" / name)
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    fan = FanFinder()

    def redness(_network, inputs, output):
        red, green, blue = torch.nn.functional.avg_pool2d(inputs[0], 4).split(1, 1)
        heat = (red - green - blue).expand(-1, 68, -1, -1).contiguous()
        return [heat] if isinstance(output, list) else heat

    fan._network.face_alignment_net.register_forward_hook(redness)
    image = PHOTO.convert("L").convert("RGB").rotate(20, Image.Resampling.BICUBIC)
    (face,) = make_finder().largest(open_photo(image))
    image.paste("red", (188, 148, 192, 152))
    points = fan.landmarks(open_photo(image), face)
    assert points.shape == (68, 2)
    assert np.abs(points - (190, 150)).max() < 3
    # Points that all coincide cannot align a crop, so MTCNN's stand.
    assert miss(fan.largest(open_photo(image))[0], np.array(face.five)) < 0.1
