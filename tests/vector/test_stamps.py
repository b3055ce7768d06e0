import numpy as np

from ipgan.vector.canvas import Canvas, path_of


def test_stamps_are_the_shapes_filled_one_by_one():
    rng = np.random.default_rng(0)
    shapes = np.array([[-1 - 1j, 1, -1 + 1j], [-1, 1 + 1j, 0.5 - 1j]])
    centres, axes = rng.uniform(-0.4, 0.4, (2, 7, 2)).view(complex)[..., 0]
    widths, colours = rng.uniform(0.1, 0.3, 7), rng.random((7, 3))
    clip = path_of(np.array([-1 - 1j, 1 - 1j, 0.8j]))
    stamped, filled = Canvas(), Canvas()
    stamped.stamp([path_of(shape) for shape in shapes], centres, axes, widths, colours, 0.7, clip)
    for n, (centre, axis) in enumerate(zip(centres, axes, strict=True)):
        shape = shapes[n % 2]
        placed = centre + axis * (shape.real + 1j * shape.imag * widths[n] / abs(axis))
        filled.fill(placed, colours[n], 0.7, clip)
    made, wanted = (each.render(np.zeros((40, 64, 4), np.uint8), 10) for each in (stamped, filled))
    assert wanted[..., 3].mean() > 10
    np.testing.assert_allclose(made, wanted, atol=2)
