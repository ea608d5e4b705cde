"""What is too small to matter to an index still matters to a group index, a loss or a Q."""

import pytest

from yeeflow.agent_tools import solve_modes
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.materials import index_at
from yeeflow.photonics.metrics.loading import layout_for, load_metric
from yeeflow.photonics.scene.slab_mode import slab_index

FLAT = {"dimensions": 2, "band": "1.55 um"}


def slab(material, half_um):
    return [{"type": "box", "material": material, "y": f"[-{half_um}, {half_um}] um"}]


def test_the_group_index_includes_the_dispersion_of_the_cladding():
    def exact(wavelength_um):
        stack = [index_at(name, wavelength_um).real ** 2 for name in ("SiO2", "Si3N4", "SiO2")]
        return slab_index(stack, [1, 0.2, 1], wavelength_um, False)

    scene = FLAT | {"background": "SiO2", "objects": slab("Si3N4", 0.1), "domain": {"y": "10 um"}}
    mode = solve_modes(scene | {"numerics": {"cells_per_wavelength": 200}}).modes[0]
    slope = (exact(1.551) - exact(1.549)) / 0.002
    # The cladding's share is 0.01.
    assert mode.group_index == pytest.approx(exact(1.55) - 1.55 * slope, abs=3e-4)


@pytest.mark.parametrize("k", [1e-8, 1.5e-6, 1e-4])
def test_a_stated_loss_is_kept_however_weak(k):
    (core,) = lay_out(FLAT | {"objects": slab({"index": 2, "k": k}, 1)}).simulation.structures
    index = core.medium.permittivity_at(299_792_458 / 1.55e-6) ** 0.5
    assert index.imag == pytest.approx(k, rel=0.05)


def test_a_background_loses_its_loss_with_a_warning_and_keeps_it_on_request():
    scene = FLAT | {"background": "water", "objects": slab(2, 0.1)}
    (warning,) = lay_out(scene).issues
    assert (warning.severity, "Its loss" in warning.message) == ("warning", True)
    kept = lay_out(scene | {"numerics": {"material_tolerance": 9e-4}})
    assert not kept.issues
    assert kept.simulation.structures[0].medium.lossy


def test_materials_are_fitted_over_the_band_in_which_resonances_are_sought():
    scene = FLAT | {"objects": slab("Si", 1), "sources": [{"type": "dipole", "polarization": "Ez"}]}
    scene |= {"monitors": [{"name": "p", "type": "probe"}]}
    metric = {"kind": "resonances", "monitor": "p", "field": "Ez", "band_hz": [1.7e14, 2.2e14]}
    silicon = layout_for(scene, load_metric(metric)).simulation.structures[0].medium
    exact = index_at("Si", 299_792_458e6 / 2.2e14)
    assert silicon.permittivity_at(2.2e14) ** 0.5 == pytest.approx(exact, abs=1e-3)
