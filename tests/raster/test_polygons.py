"""Random polygons, crossing and doubling back on themselves, against a plain even-odd count."""

import numpy as np
import pytest

from tests.raster.scenes import eps_of, polygon, spec
from yeeflow.raster.rasterise import structure_at
from yeeflow.schemas.spec import load_simulation


def even_odd(vertices, x, y):
    inside = np.zeros(np.broadcast(x, y).shape, bool)
    for (x0, y0), (x1, y1) in zip(vertices, np.roll(vertices, 1, axis=0), strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside


@pytest.mark.parametrize("seed", range(40))
def test_random_polygon(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(3, 12) if seed > 1 else 80
    # Vertices on a coarse lattice repeat, line up and land on the voxels' edges.
    vertices = rng.integers(0, 5, (count, 2)) / 8 if seed % 2 else rng.random((count, 2)) / 2
    scene = [polygon(vertices, (-1, 1), 2.0)]
    x, y = rng.random((2, 2000)) / 2
    found = structure_at(load_simulation(spec(scene)), x, y, 0)
    np.testing.assert_array_equal(found == 0, even_odd(vertices, x, y))

    fine = (np.arange(360) + 0.5) / 40 * 0.05 + 0.025
    sampled = even_odd(vertices, fine[:, None] + 1e-7, fine).reshape(9, 40, 9, 40).mean(axis=(1, 3))
    share = eps_of(scene, size=(0.5, 0.5, 0.05), method="volume")[2, 1:, 1:, 0] - 1
    np.testing.assert_allclose(share, sampled, atol=0.04)  # 40 × 40 points, and several walls


@pytest.mark.parametrize("angle", [0.0, 0.2])
@pytest.mark.parametrize("vertices", [[(0.2, 0.2)] * 3, [(0.1, 0.1), (0.3, 0.3), (0.5, 0.5)]])
def test_a_polygon_without_area_fills_nothing(vertices, angle):
    assert (eps_of([polygon(vertices, (0.1, 0.3), sidewall_angle=angle)]) == 1).all()
