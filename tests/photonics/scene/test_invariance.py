"""One device, stated in different ways, is laid out alike."""

import math

import numpy as np
import pytest

from tests.photonics.scene.building import DIPOLE, block, guide, index_at, refusal, scene
from yeeflow import Scene
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.scene.slab_mode import slab_index
from yeeflow.schemas.grid import Grid


def lattice(*objects, step, count=3):
    return {"type": "lattice", "objects": list(objects), "vectors": [step], "counts": [count]}


def planar(*objects):
    oxide, light = block(1.444, z=["-inf", 0]), DIPOLE | {"polarization": "Ey"}
    keys = {"dimensions": 3, "band": "1.55 um", "effective_index": "TE", "sources": [light]}
    return scene(oxide, *objects, **keys)


@pytest.mark.parametrize("drawn_um", [5.0, 0.2])
@pytest.mark.parametrize("shape", ["box", "polygon"])
def test_a_wave_keeps_its_angle_in_a_cell_far_from_the_origin(shape, drawn_um):
    low, high = drawn_um - 0.2, drawn_um + 0.2
    corners = [f"[{x}, {y}] um" for x, y in [(low, -5), (high, -5), (high, 0), (low, 0)]]
    wafer = {
        "box": block("Si", x=f"[{low}, {high}] um", y=["-inf", 0]),
        "polygon": {"type": "polygon", "material": "Si", "vertices": corners},
    }[shape]
    wave = {"type": "plane_wave", "direction": "+y", "polarization": "s", "angle": "10 deg"}
    spec = scene(
        wafer,
        band=["1.5 um", "1.6 um"],
        sources=[wave | {"position": "-500 nm"}],
        domain={"x": "[4.8, 5.2] um", "y": "[-1, 1] um"},
        boundaries={"x": "periodic"},
    )
    wanted = math.tau * 3.476 * (1 / 1.5 + 1 / 1.6) / 2 * math.sin(math.radians(10))
    assert lay_out(spec).simulation.bloch_k_per_um[0] == pytest.approx(wanted, rel=1e-3)


def test_a_later_object_of_a_lattice_wins_over_an_earlier_one_of_any_site():
    coat, core = (block(n, center=[0, 0], size=f"[{w}, 1] um") for n, w in [(1.5, 1.8), (3, 0.6)])
    layout = lay_out(scene(lattice(coat, core, step="[1, 0] um"), sources=[DIPOLE]))
    assert index_at(layout, (-0.2, 0), (0.2, 0), (0.5, 0)) == [3, 3, 1.5]


@pytest.mark.parametrize("turned", [False, True])
def test_a_lattice_of_guides_runs_on_through_the_layers_but_its_period_does_not(turned):
    guides = lattice(block(x="[-1, 1] um", y="[-0.2, 0.2] um"), step="[0, 0.8] um")
    group = {"type": "group", "objects": [guides], "rotate": f"{90 * turned} deg"}
    layout = lay_out(scene(group, sources=[DIPOLE], domain={"x": "2 um", "y": "2 um"}))
    assert index_at(layout, (1.2, 0), (0, 1.2)) == ([1, 2] if turned else [2, 1])


def test_a_guide_runs_on_behind_the_image_of_a_port():
    bus = guide({"straight": "2 um"}, start="[-1, 0] um")
    port = {"name": "in", "center": "[-0.8, 0] um", "outward": "-x", "modes": ["TM0"]}
    keys = {"ports": [port], "mirrors": {"x": "magnetic"}}
    assert index_at(lay_out(scene(bus, **keys)), (1.2, 0)) == [2]
    stops = [block(3, center=f"[{x}, 0] um", size="[0.3, 1] um") for x in (-1.2, 1.2)]
    assert "port-not-straight" in [found.id for found in lay_out(scene(bus, *stops, **keys)).issues]


def test_a_core_too_thin_to_guide_does_not_get_its_bulk_index():
    thin = block(x=[0, "1 um"], y="[-0.5, 0.5] um", z=[0, "100 nm"])
    assert "no stack" in refusal(planar(thin)).message
    thick = block(x=["-1 um", 0], y="[-0.5, 0.5] um", z=[0, "140 nm"])
    found = index_at(lay_out(planar(thin, thick)), (-0.5, 0), (0.5, 0))
    assert found == pytest.approx([1.454, 1.444], abs=1e-3)


def test_the_2d_reduction_keeps_a_weak_loss():
    k, depth_um = 5e-4, 0.3
    layout = lay_out(planar(block({"index": 2, "k": k}, y="[-1, 1] um", z=[0, "300 nm"])))
    found = np.sqrt(layout.simulation.structures[-1].medium.permittivity_at(layout.freqs_hz[0]))
    n = slab_index([1.444**2, 4, 1], [1, depth_um, 1], 1.55, False)
    inside, *tails = math.tau / 1.55 * np.sqrt([4 - n**2, n**2 - 1.444**2, n**2 - 1])
    width_um = depth_um + sum(1 / tail for tail in tails)
    share = (depth_um + sum(tail / (tail**2 + inside**2) for tail in tails)) / width_um
    assert found.imag == pytest.approx(k * 2 / n * share, rel=0.05)


@pytest.mark.parametrize("unit", ["rad/nm", "/m", "S/cm", "nm"])
def test_a_bare_number_takes_its_parameters_unit(unit):
    changed = Scene(band="1 um", parameters={"p": f"2 {unit}"}).with_parameters({"p": 3})
    assert changed.parameters["p"] == f"3 {unit}"


@pytest.mark.parametrize("metal", ["Au", "pec"])
def test_a_slit_cut_into_a_metal_is_meshed_like_the_gap_between_two(metal):
    cut = block(metal, y="[-400, 400] nm"), block(1, y="[-20, 20] nm")
    halves = block(metal, y="[-400, -20] nm"), block(metal, y="[20, 400] nm")
    sims = [lay_out(scene(*objects, sources=[DIPOLE])).simulation for objects in (cut, halves)]
    first, second = (Grid.of(sim).axes[1].nodes_um for sim in sims)
    assert first == pytest.approx(second, abs=1e-6)


def test_a_round_hole_in_a_metal_is_meshed_like_a_round_metal():
    rod = {"type": "cylinder", "radius": "400 nm"}
    widths_um = []
    for objects in ([block("Au"), rod | {"material": 1}], [rod | {"material": "Au"}]):
        spec = scene(*objects, sources=[DIPOLE], domain={"x": "1 um", "y": "1 um"})
        widths_um.append(Grid.of(lay_out(spec).simulation).axes[0].widths_um.min())
    assert widths_um[0] == pytest.approx(widths_um[1], rel=0.15)
