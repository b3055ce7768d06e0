import numpy as np
import pytest
import torch
from PIL import Image, ImageEnhance
from scipy.spatial.transform import Rotation

from ipgan import bundled
from ipgan.faces.mesh import find_mesh, head_alignment, mesh_net, mirror, window
from ipgan.faces.topology import IRISES, LANDMARKS
from ipgan.geometry.alignment import Alignment
from train.metrics.judge import DlibFace


@pytest.fixture(scope="module")
def seen(artist):
    """An example, and dlib's landmarks of it, which owe nothing to the mesh."""
    image = Image.open(bundled.EXAMPLES[2])
    return image, DlibFace(image, np.array(artist.find_faces(image)[0].five)).points


@pytest.mark.parametrize("brightness", [1, 0.15])
def test_the_mesh_lies_on_the_eyes_and_lips_that_dlib_finds(seen, brightness):
    image, points = seen
    mesh, presence = find_mesh(ImageEnhance.Brightness(image).enhance(brightness), window(points))
    span = np.linalg.norm(points[45] - points[36])
    errors = np.linalg.norm(mesh[LANDMARKS, :2].numpy() - points, axis=1) / span
    assert presence > 0 and errors[36:].mean() < 0.03
    eyes = points[36:48].reshape(2, 6, 2).mean(1)
    assert np.abs(mesh[list(IRISES), :2].numpy() - eyes).max() < 0.03 * span


def test_the_mesh_says_when_there_is_no_face():
    assert find_mesh(Image.linear_gradient("L").convert("RGB"), Alignment(128 + 128j, 100))[1] < 0


def test_every_vertex_has_a_twin():
    assert mirror()[[33, 61, 234, 152]].tolist() == [263, 291, 454, 152]
    assert (mirror()[mirror()] == np.arange(468)).all()


@pytest.mark.parametrize("yaw", [-70, 0, 40])
def test_a_heads_crop_keeps_its_size_and_tilt_as_it_turns(yaw):
    turn = Rotation.from_euler("yz", [yaw, 20], degrees=True).as_matrix().T
    crop = head_alignment(90 * mesh_net().average[LANDMARKS] @ torch.tensor(turn).float() + 300)
    assert crop.axis == pytest.approx(90 * np.exp(1j * np.radians(20)), abs=0.01)
