import numpy as np

from ipgan.vector.canvas import Canvas, path_of


def test_an_inset_is_its_marks_and_their_clips_moved():
    shape, clip = np.array([0, 1, 1 + 0.6j]), np.array([0.2, 0.7, 0.7 + 1j, 0.2 + 1j])
    origin, axis = 0.1 - 0.5j, 0.6 + 0.7j
    inner, outer, direct = Canvas(), Canvas(), Canvas()
    inner.fill(shape, np.ones(3), clip=path_of(clip))
    outer.inset(inner, origin, axis)
    direct.fill(origin + axis * shape, np.ones(3), clip=path_of(origin + axis * clip))
    got, wanted = (c.render(np.zeros((40, 64, 4), np.uint8), 12)[..., 3] for c in (outer, direct))
    assert wanted.any()
    assert np.abs(got.astype(int) - wanted).max() <= 2
