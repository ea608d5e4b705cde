"""Filled volumes and smoothed values against exact answers."""

import math

import numpy as np
import pytest

from tests.raster.scenes import (
    DRUDE,
    FREQ_HZ,
    LORENTZ,
    PEC,
    box,
    cylinder,
    eps_of,
    lopsided,
    media_of,
    permittivity,
    polygon,
    spec,
    sphere,
)
from yeeflow.raster.rasterise import structure_at
from yeeflow.schemas.constants import EPS0
from yeeflow.schemas.spec import load_simulation

METHODS = ["volume", "tensor", "tensor_full", "contour", "contour_diag", "contour_full"]
SQUARE = [(0.3, 0.3), (0.7, 0.3), (0.7, 0.7), (0.3, 0.7)]
KEYHOLE = [(0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9), (0.1, 0.1), *SQUARE, SQUARE[0]]
ANGLES = np.linspace(0, 2 * np.pi, 500, endpoint=False)
GROWTH = math.tan(0.3)
EXACT = 1e-9  # shares smaller than this are dropped as rounding


def slab(lo, hi, medium):
    return box((-1, -1, lo), (2, 2, hi), medium)


@pytest.mark.parametrize(
    ("scene", "volume", "tolerance"),
    [
        ([box((0.11, 0.2, 0.33), (0.77, 0.9, 0.6))], 0.66 * 0.7 * 0.27, EXACT),
        ([box((0.11, 0.12, 0.33), (0.12, 0.135, 0.34))], 1.5e-6, EXACT),
        ([cylinder((0.5, 0.51, 0.4), 0.33, 0.42, axis="x")], math.pi * 0.33**2 * 0.42, EXACT),
        (
            [
                cylinder(
                    (0.5, 0.51, 0.4), 0.3, 0.42, inner_radius_um=0.1, angle_start=1, angle_stop=5
                )
            ],
            2 * 0.08 * 0.42,
            EXACT,
        ),
        ([polygon([(0.1, 0.1), (0.9, 0.7), (0.9, 0.1), (0.1, 0.7)], (0.1, 0.52))], 0.1008, EXACT),
        ([polygon(KEYHOLE, (0.1, 0.52))], 0.48 * 0.42, EXACT),
        (
            [polygon(0.5 + 0.4 * np.array([np.cos(ANGLES), np.sin(ANGLES)]).T, (0.1, 0.52))],
            250 * 0.16 * math.sin(ANGLES[1]) * 0.42,
            EXACT,
        ),
        # Planes stand in for a curved surface, to fourth order in the cell on a sphere.
        ([sphere((0.5, 0.51, 0.4), 0.33)], 4 / 3 * math.pi * 0.33**3, 1e-4),
        ([sphere((0.5, 0.51, 0.4), 0.02)], 4 / 3 * math.pi * 0.02**3, 1e-4),
        (  # Second order at the four rounded corners.
            [polygon(SQUARE, (0.1, 0.5), sidewall_angle=0.3, reference_plane="top")],
            0.064 + 0.128 * GROWTH + math.pi * GROWTH**2 * 0.064 / 3,
            2e-3,
        ),
        (  # A shell much thinner than a cell.
            [cylinder((0.5, 0.5, 0), 0.3, 9), cylinder((0.5, 0.5, 0), 0.29, 9, 1.0)],
            math.pi * (0.3**2 - 0.29**2) * 0.8,
            EXACT,
        ),
    ],
)
def test_filled_volume(scene, volume, tolerance):
    filled = (eps_of(scene, method="volume") - 1).sum(axis=(1, 2, 3)) / 3 * 0.05**3
    np.testing.assert_allclose(filled, volume, rtol=tolerance)


@pytest.mark.parametrize("method", METHODS[1:])
def test_thin_layers_are_in_parallel_along_and_in_series_across(method):
    scene = [slab(0.305, 0.31, 4.0), slab(0.31, 0.32, 9.0)]
    eps = eps_of(scene, method=method)[:, 3, 4, 6]
    np.testing.assert_allclose(eps[:2], 0.7 + 0.1 * 4 + 0.2 * 9, rtol=EXACT)
    np.testing.assert_allclose(eps[2], 1 / (0.7 + 0.1 / 4 + 0.2 / 9), rtol=EXACT)


@pytest.mark.parametrize(
    ("medium", "eps"),
    [
        (LORENTZ, 2 + 3 * 25e28 / (25e28 - FREQ_HZ**2 - 2e13j * FREQ_HZ)),
        (DRUDE, 1.5 - 64e28 / (FREQ_HZ**2 + 3e13j * FREQ_HZ)),
        (
            {"permittivity": 3.0, "conductivity_s_per_m": 2e3},
            3 + 2e3j / (2 * np.pi * FREQ_HZ * EPS0),
        ),
    ],
)
def test_flat_dispersive_faces_mix_the_whole_spectrum(medium, eps):
    got = eps_of([slab(0.31, 0.6, medium)])[:, 0, 0, 6]
    np.testing.assert_allclose(got, [0.7 + 0.3 * eps] * 2 + [1 / (0.2 + 0.8 / eps)], rtol=EXACT)


def test_anisotropic_faces_mix_each_component():
    got = eps_of([slab(0.31, 0.6, {"permittivity": 1, "permittivity_xyz": [2, 3, 5]})])[:, 0, 0, 6]
    np.testing.assert_allclose(got, [1.3, 1.6, 1 / 0.36], rtol=EXACT)


def test_an_oblique_wall_gets_the_diagonal_of_kottkes_tensor():
    wall = [polygon([(-1, -0.4), (2, 1.1), (-1, 3)], (-1, 2), 9.0)]
    share = (eps_of(wall, method="volume", faces="pec") - 1) / 8
    across = np.reshape([0.2, 0.8, 0], (3, 1, 1, 1))
    inverse = across * (1 - share * 8 / 9) + (1 - across) / (1 + 8 * share)
    np.testing.assert_allclose(eps_of(wall, faces="pec"), 1 / inverse, rtol=EXACT)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("metal", [DRUDE, PEC, {"permittivity": 1, "conductivity_s_per_m": 1e6}])
def test_curved_metal_stays_staircased(method, metal):
    scene = [sphere((0.5, 0.5, 0.4), 0.23, metal), cylinder((0.2, 1, 0.4), 0.13, 9, metal)]
    np.testing.assert_array_equal(eps_of(scene, method=method), eps_of(scene, method=None))


def test_a_perfect_conductor_is_no_medium_to_its_neighbours():
    eps = eps_of([slab(0.29, 0.5, 4.0), slab(0.1, 0.29, PEC)])
    assert np.isinf(eps[0, 0, 0, 2:6]).all()
    assert eps[0, 0, 0, 6] == pytest.approx(4, rel=EXACT)


def test_gridded_media_are_interpolated_trilinearly():
    x, y, z = np.meshgrid([0, 1], [0, 1.2], [0, 0.8], indexing="ij")
    data = {"shape": [2, 2, 2], "values": (1 + x + 2 * y * z).ravel().tolist()}
    scene = [box((0, 0, 0), (1, 1.2, 0.8), {"permittivity": 1, "permittivity_data": data})]
    x, y, z = np.indices((20, 24, 16)) * 0.05
    for method in (None, "contour"):
        eps = eps_of(scene, method=method, faces="pec")
        np.testing.assert_allclose(eps[0], 1.025 + x + 2 * y * z, rtol=EXACT)


def test_the_staircase_is_the_last_structure_at_each_sample():
    document = spec(lopsided(), method=None, faces="pec")
    sim, eps = load_simulation(document), permittivity(media_of(document))
    table = np.array([s.medium.permittivity for s in sim.structures] + [1])
    for c in range(3):
        points = [(i + (a == c) / 2) * 0.05 for a, i in enumerate(np.ogrid[:20, :24, :16])]
        np.testing.assert_array_equal(eps[c], table[structure_at(sim, *points)])


def test_surfaces_count_as_inside():
    scene = [box((0.1, 0.1, 0.1), (0.3, 0.3, 0.3)), polygon(SQUARE, (0.1, 0.3))]
    found = structure_at(
        load_simulation(spec(scene)), [0.1, 0.3, 0.7, 0.71], [0.1, 0.3, 0.7, 0.7], 0.3
    )
    assert found.tolist() == [0, 1, 1, -1]


def test_uniform_media_share_a_narrow_row():
    media = media_of(spec([slab(0.1, 0.2, 4.0), slab(0.4, 0.6, 4.0)], method=None))
    assert media.mixtures.permittivity.tolist() == [1, 4]
    assert media.rows[0].dtype == np.uint8


def test_the_contour_path_weighs_the_face_and_the_edge():
    # Ex at (0.525, 0.35) lies below the wall y = 0.1 + x/2, which crosses its face at y = 0.3625.
    wall = [polygon([(-1, -0.4), (2, 1.1), (-1, 3)], (-1, 2), 9.0)]
    face_mean, edge_inverse, across = 0.75 + 0.25 * 9, 1.0, 0.2
    expected = (across + (1 - across) * face_mean) / (across * edge_inverse + 1 - across)
    got = eps_of(wall, method="contour_diag")[0, 10, 7, 3]
    assert got == pytest.approx(expected, rel=1e-3)  # faces and edges are 1e-3 of a cell thick


def test_a_graded_voxel_runs_between_cell_centres():
    grid = {"type": "graded", "dl_um": 0.05, "coords": {"z": [0, 0.1, 0.3, 0.34, 0.5, 0.6]}}
    eps = eps_of([slab(0.29, 0.55, 5.0)], grid=grid)[:, 0, 0]
    np.testing.assert_allclose(eps[0], [1, 1, 2, 5, 5, 1], rtol=EXACT)
    np.testing.assert_allclose(1 / eps[2], [1, 0.96, 0.2, 0.2, 0.6, 1], rtol=EXACT)
