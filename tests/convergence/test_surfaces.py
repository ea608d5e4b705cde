"""What a study knows of a spec before it reads a ladder, and how it says so."""

import pytest

from tests.convergence.specs import BOX_POWER, box, dipole, line_current
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.request import checked_study
from yeeflow.convergence.surfaces import has_curved_metal, has_first_order_curves
from yeeflow.convergence.wording import _layers
from yeeflow.raster.tilted import ROOMY_COURANT
from yeeflow.schemas.spec import load_simulation

DRUDE = {"permittivity": 2, "drude": [{"plasma_frequency_hz": 2e15, "linewidth_hz": 2e13}]}
DOPED = {"permittivity": 4, "drude": [{"plasma_frequency_hz": 1e14, "linewidth_hz": 2e13}]}
POLE = {"permittivity": 2, "poles": [{"resonance_frequency_hz": 9e14, "delta_eps": 10}]}


def rod(y_um=1.0, **medium):
    shape = {"type": "cylinder", "axis": "z", "radius_um": 0.1, "length_um": 9}
    return {"geometry": shape | {"center_um": [1.2, y_um, 0]}, "medium": medium}


def film(**medium):
    return box([1, 1, 0], [9, 0.1, 9], **medium)


def lit(structures, polarization="Ey"):
    sources = [dipole([0.9, 1.2, 0], polarization)]
    return load_simulation(line_current(structures=structures, sources=sources))


@pytest.mark.parametrize(
    ("structures", "staircased"),
    [
        ([], False),
        ([rod(**DRUDE)], True),
        ([rod(**DOPED)], True),
        ([rod(permittivity=1, conductivity_s_per_m=1e6)], True),
        ([film(**DRUDE), rod(permittivity=1)], True),
        ([film(**DRUDE), rod(1.15, permittivity=4)], False),  # it only rests on the film
        ([rod(permittivity=4), film(**DRUDE)], False),
    ],
)
def test_curved_metal_is_whatever_the_raster_staircases(structures, staircased):
    assert has_curved_metal(lit(structures)) == staircased


@pytest.mark.parametrize(
    ("structures", "first_order"),
    [
        ([rod(permittivity=4)], False),
        ([rod(permittivity=13)], True),
        ([rod(**POLE)], True),
        ([film(permittivity=13)], False),
        ([film(permittivity=13), rod(permittivity=1)], True),
    ],
)
def test_curves_are_first_order_only_where_e_crosses_them(structures, first_order):
    assert has_first_order_curves(lit(structures)) == first_order
    assert not has_first_order_curves(lit(structures, "Ez"))


def test_a_study_of_a_curved_pole_takes_the_step_that_keeps_its_couplings():
    ball = {"type": "sphere", "material": {"medium": POLE}, "radius": "200 nm"}
    wave = {"type": "plane_wave", "direction": "+z", "polarization": "Ex"}
    scene = {"band": "1.5 um", "objects": [ball], "sources": [wave]}
    for spec, metric in ((lit([rod(**POLE)]), BOX_POWER), (scene, {"kind": "cross_section"})):
        assert checked_study(spec, metric).ladder(Knobs()).sim.run.courant <= ROOMY_COURANT


def test_layers_of_different_thickness_are_named_once():
    coords = {"x": [0.04 * n for n in range(50)], "y": [0.05 * n for n in range(40)]}
    uneven = line_current(grid={"type": "graded", "dl_um": 0.04, "coords": coords})
    assert _layers(load_simulation(uneven)) == "0.32 to 0.4 µm of PML"
    assert _layers(load_simulation(line_current())) == "0.32 µm of PML"
