"""Where a periodic cell is cut must not matter: a move by whole cells changes nothing."""

import numpy as np
import pytest

from tests.physics import scenes as s

PERIOD, CELL = 1.0, 0.1


def cell(k_per_um, sources, monitors, structures=(), **keys):
    faces = f"{'bloch' if k_per_um else 'periodic'} pml periodic"
    keys |= {"placement": "exact", "bloch_k_per_um": [k_per_um, 0, 0], "pml_num_layers": 6}
    return s.spec(
        [PERIOD, 3, 0], CELL, faces, sources, monitors, structures, {"n_steps": 300}, **keys
    )


@pytest.mark.parametrize("k_per_um", [0, 1.3])
@pytest.mark.parametrize("polarization", ["Ez", "Ex", "Hz"])
def test_dipoles_and_probes_reach_across_the_seam(k_per_um, polarization):
    def trace(shift):
        source = s.dipole([0.57 + shift, 1.2, 0], polarization)
        probe = s.probe("p", [0.53 + shift, 1.73, 0], polarization)
        return s.run(cell(k_per_um, [source], [probe])).monitors["p"].values

    middle = trace(0)
    for shift in (0.4, -0.5):
        np.testing.assert_allclose(trace(shift), middle, atol=1e-5 * np.abs(middle).max())


@pytest.mark.parametrize("k_per_um", [0, 1.3])
def test_a_flux_plane_lies_between_the_seam_and_the_next_node(k_per_um):
    def watts(dipole_um, plane_um):
        spec = cell(k_per_um, [s.dipole([dipole_um, 1.5, 0], "Ez")], [s.flux("X", plane_um, "x")])
        return s.run(spec).monitors["X"].watts

    for dipole_um, plane_um, shift in [(0.7, 0.46, -0.4), (0.3, 0.54, 0.4)]:
        middle, moved = watts(dipole_um, plane_um), watts(dipole_um + shift, plane_um + shift)
        np.testing.assert_allclose(moved, middle, atol=1e-4 * np.abs(middle).max())


def test_a_flux_plane_lies_between_a_mirror_and_the_next_node():
    def watts(length_um, middle_um, dipoles_um, **keys):
        sources = [s.dipole([middle_um + x, 1.5, 0], "Ez") for x in dipoles_um]
        spec = cell(0, sources, [s.flux("X", middle_um + 0.06, "x")], **keys)
        walls = {"size_um": [length_um, 3, CELL], "boundaries": spec["boundaries"] | {"x": "pec"}}
        return s.run(spec | walls).monitors["X"].watts

    whole, half = watts(2, 1, [-0.4, 0.4]), watts(1, 0, [0.4], symmetry=[1, 0, 0])
    np.testing.assert_allclose(half, whole, atol=1e-4 * np.abs(whole).max())
