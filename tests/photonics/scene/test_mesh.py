import numpy as np
import pytest

from tests.photonics.scene.building import DIPOLE, block, scene
from yeeflow import load_scene
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.refinement import Refinement
from yeeflow.photonics.scene.compiler import compile_scene
from yeeflow.photonics.scene.validation import errors_of
from yeeflow.schemas.grid import Grid

CORE = block(3, x="[0.13, 0.63] um", y="[0, 0.22] um")


def nodes_um(layout, axis):
    return Grid.of(layout.simulation).axes[axis].nodes_um + layout.origin_um[axis]


def test_cells_follow_the_wavelength_and_faces_lie_on_nodes():
    nodes = nodes_um(lay_out(scene(CORE)), 0)
    widths, inside = np.diff(nodes), (nodes[:-1] > 0.1299) & (nodes[1:] < 0.6301)
    assert widths[inside].sum() == pytest.approx(0.5, abs=1e-9)
    assert widths[inside].max() == pytest.approx(1 / 45, rel=0.05)  # a whole number of cells
    assert widths.max() == pytest.approx(1 / 15, rel=0.05)
    assert np.abs(np.diff(np.log(widths))).max() < 0.25  # a slope of 20%, and that rounding
    assert widths == pytest.approx(widths[::-1], abs=1e-9)


def test_an_override_refines_its_region():
    override = {"x": "[0.2, 0.3] um", "cell": "10 nm", "axes": ["x"]}
    layout = lay_out(scene(CORE, numerics={"overrides": [override]}))
    nodes = nodes_um(layout, 0)
    assert np.diff(nodes[(nodes > 0.2) & (nodes < 0.3)]).max() < 0.0105  # a whole number of cells
    assert nodes_um(layout, 1) == pytest.approx(nodes_um(lay_out(scene(CORE)), 1))


def test_rungs_share_their_base_mesh_and_their_layers():
    written = load_scene(scene(CORE, sources=[DIPOLE]))
    coarse, fine = (compile_scene(written, Refinement(parts)) for parts in (4, 7))
    for axis in (0, 1):
        assert nodes_um(coarse, axis)[::4] == pytest.approx(nodes_um(fine, axis)[::7], abs=1e-9)
    assert (coarse.simulation.pml_num_layers, fine.simulation.pml_num_layers) == (8, 14)
    assert coarse.simulation.run == fine.simulation.run


def test_absorbers_face_metal_surfaces_and_lattices():
    def kinds(*objects, **keys):
        boundaries = lay_out(scene(*objects, **keys)).simulation.boundaries
        return boundaries.x, boundaries.y

    metal = {"medium": {"permittivity": 2, "drude": [{"plasma_frequency_hz": 1e15}]}}
    bars = {
        "type": "lattice",
        "objects": [block(x="[0, 0.1] um")],
        "vectors": ["[0.3, 0] um"],
        "counts": [41],
    }
    assert kinds(block(metal, y=["-inf", 0])) == ("absorber", "pml")
    assert (
        kinds(block(metal, size="[1, 1] um"))
        == kinds(block("pec", y=["-inf", 0]))
        == ("pml", "pml")
    )
    assert kinds(bars) == ("pml", "pml")
    assert kinds(bars, domain={"x": "2 um"}) == ("absorber", "pml")


def test_a_lopsided_scene_under_a_mirror_is_reported():
    def warnings(y):
        return [
            found.id for found in lay_out(scene(CORE | {"y": y}, mirrors={"y": "electric"})).issues
        ]

    assert warnings("[-0.2, 0.2] um") == []
    assert warnings("[-0.2, 0.21] um") == warnings("[0.1, 0.2] um") == ["scene-not-symmetric"]


@pytest.mark.parametrize("seed", range(12))
def test_any_jumble_of_shapes_gets_a_runnable_mesh(seed):
    rng = np.random.default_rng(seed)
    objects = []
    for material in rng.choice(np.array([1.2, 3.5, "pec", {"index": 2, "k": 0.1}]), 5):
        x, y, size = *rng.uniform(-0.5, 0.5, 2), 10 ** rng.uniform(-2, 0)
        round_one = {"type": "cylinder", "material": material, "radius": f"{size} um"}
        shape = round_one if rng.random() < 0.4 else block(material, size=f"[{size}, 0.3] um")
        objects.append(shape | {"center": f"[{x}, {y}] um"})
    boundaries = {"x": rng.choice(["open", "periodic", "pec"])}
    written = load_scene(
        scene(*objects, sources=[DIPOLE], boundaries=boundaries, domain={"x": "1.1 um"})
    )
    for rung in (None, Refinement(4), Refinement(23, layers=1, distance=1)):
        assert errors_of(compile_scene(written, rung)) == []
