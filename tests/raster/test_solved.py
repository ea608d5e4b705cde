"""Smoothing as the solver sees it: orders of convergence, stability and symmetries."""

import numpy as np
import pytest

from tests.raster import ladders
from tests.raster.scenes import LORENTZ, PULSE, box, cylinder, lopsided, spec, sphere
from tests.raster.test_symmetries import moved

FLOAT32 = 1e-4  # of the peak: rounding that has built up over some hundred steps


def trace(structures, source, probe, steps=400, **options):
    monitor = {"type": "field_time", "name": "probe", "center_um": list(probe), "fields": ["Ey"]}
    pulse = PULSE | {"freq0_hz": 4e14, "fwidth_hz": 8e13}
    document = spec(
        structures,
        run={"n_steps": steps, "shutoff": 0.0},
        sources=[
            ladders.dipole(list(point), "Ey", pulse) | {"amplitude": a} for point, a in source
        ],
        monitors=[monitor],
        **options,
    )
    return ladders.run(document)["probe"].values[:, 0]


def assert_same_trace(a, b):
    np.testing.assert_allclose(a, b, atol=FLOAT32 * np.abs(b).max())


@pytest.mark.parametrize("polarisation", "sp")
@pytest.mark.parametrize("name", ladders.SLABS)
def test_slabs_converge_at_second_order(name, polarisation):
    meshes = ladders.meshes(0.02, 4)
    errors = [ladders.slab_error(name, polarisation, dl) for dl in meshes]
    assert ladders.order(meshes, errors) > 1.8  # 2, less what five offsets leave unaveraged


@pytest.mark.parametrize("name", ["Lorentz", "Drude"])
def test_a_dispersive_face_moves_smoothly_through_a_cell(name):
    smooth, stairs = (ladders.slab_errors(name, "p", 0.01, m) for m in ("contour", None))
    assert np.ptp(smooth) < np.ptp(stairs) / 5


def test_the_full_tensor_converges_on_a_disk():
    meshes = ladders.meshes(0.04, 4)
    errors = [ladders.disk_error(dl, "tensor_full") for dl in meshes]
    assert ladders.order(meshes, errors) > 1.7  # diagonal smoothing tends to 1
    assert abs(errors[2]) < 1.31e-3  # Meep's error at 20 nm


def test_the_full_tensor_converges_on_a_sphere():
    meshes = ladders.meshes(0.06, 3)
    errors = [ladders.sphere_error(dl) for dl in meshes]
    assert ladders.order(meshes, errors) > 1.5  # diagonal smoothing tends to 1
    assert errors[2] < 7.21e-3  # Meep's error at 30 nm


def test_the_default_method_removes_the_staircases_scatter():
    smooth, stairs = (ladders.disk_errors_over_radii(0.04, m) for m in ("contour", None))
    assert np.std(smooth) < np.std(stairs) / 5


@pytest.mark.parametrize(
    "medium",
    [
        80.0,
        1000.0,
        {"permittivity": 1.7, "lorentz": {"resonance_frequency_hz": 5e14, "delta_eps": 30.0}},
        {"permittivity": 12.0, "conductivity_s_per_m": 100.0},
        {"permittivity": 12.0, "conductivity_s_per_m": 5e4},
    ],
)
def test_a_closed_box_is_stable_at_high_contrast(medium):
    scene = [sphere((0.26, 0.3, 0.23), 0.17, medium), cylinder((0.3, 0.3, 0.3), 0.09, 1, 1.0, "x")]
    source, probe = [((0.1, 0.125, 0.1), 1.0)], (0.3, 0.425, 0.35)
    options = {"size": (0.5, 0.6, 0.45), "method": "tensor_full", "faces": "pec"}
    field = np.abs(trace(scene, source, probe, 40_000, **options))
    assert len(field) == 40_000
    assert field[30_000:].max() < 3 * field[:10_000].max()  # modes beat, but nothing grows


def test_a_trace_of_conduction_leaves_the_full_tensor_as_it_is():
    def solved(**loss):
        scene = [sphere((0.26, 0.3, 0.23), 0.17, {"permittivity": 12.0, **loss})]
        source, probe = [((0.1, 0.125, 0.1), 1.0)], (0.3, 0.425, 0.35)
        return trace(scene, source, probe, size=(0.5, 0.6, 0.45), method="tensor_full", faces="pec")

    assert_same_trace(solved(conductivity_s_per_m=1e-4), solved())


def test_a_shifted_periodic_cell_gives_the_same_fields():
    scene, size = [box((-1, -1, 0.61), (2, 2, 0.72), LORENTZ), *lopsided()], np.array([1, 1.2, 0.8])
    shift, source, probe = np.array([0.45, 0.7, 0]), (0.1, 0.125, 0.5), (0.4, 0.325, 0.1)
    images = [
        moved([s], shift=shift - size * (i, j, 0))[0] for s in scene for i in (0, 1) for j in (0, 1)
    ]
    assert_same_trace(
        trace(images, [(source + shift, 1.0)], probe + shift, method="tensor_full"),
        trace(scene, [(source, 1.0)], probe, method="tensor_full"),
    )


@pytest.mark.parametrize("cells", [9, 10])
@pytest.mark.parametrize("mirror", [-1, 1])
def test_a_mirror_gives_the_fields_of_the_full_domain(mirror, cells):
    scene = [sphere((0, 0.5, 0.4), 0.27, 12.0), box((-0.31, 0.1, 0.1), (0.31, 0.33, 0.52), LORENTZ)]
    half, options = cells * 0.05, {"method": "tensor_full", "faces": "pec"}
    sources = [((half + 0.15, 0.825, 0.3), 1.0), ((half - 0.15, 0.825, 0.3), float(mirror))]
    full = moved(scene, shift=(half, 0, 0))
    reduced = {"size": (half, 1.2, 0.8), "symmetry": [mirror, 0, 0]}
    assert_same_trace(
        trace(scene, [((0.15, 0.825, 0.3), 1.0)], (0.2, 0.425, 0.5), **reduced, **options),
        trace(full, sources, (half + 0.2, 0.425, 0.5), size=(2 * half, 1.2, 0.8), **options),
    )


def test_the_order_of_separate_objects_leaves_the_fields_unchanged():
    scene = [
        box((0, 0, 0), (1, 1.2, 0.21), 2.0),
        sphere((0.3, 0.3, 0.41), 0.2, 12.0),
        cylinder((0.7, 0.3, 0.36), 0.2, 0.3, LORENTZ),
    ]
    points = [((0.5, 0.825, 0.4), 1.0)], (0.3, 0.325, 0.4)
    assert_same_trace(*(trace(s, *points, method="contour_full") for s in (scene, scene[::-1])))
