import math

import gdstk
import numpy as np
import pytest
from PIL import Image
from scipy.optimize import brentq

from tests.photonics.scene.building import DIPOLE, block, guide, index_at, refusal, scene
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.scene.slab_mode import slab_index
from yeeflow.schemas.grid import Grid

ENDS = [{"name": "in", "at": "bus.start"}, {"name": "out", "at": "bus.end"}]


def far_corners(layout):
    lengths = [axis.length_um for axis in Grid.of(layout.simulation).axes]
    return np.array(layout.origin_um), np.add(layout.origin_um, lengths)


def test_a_path_has_the_area_of_its_segments():
    segments = {"straight": "1 um", "width": "800 nm"}, {"bend": "-90 deg", "radius": "2 um"}
    [structure] = lay_out(scene(guide(*segments, heading="30 deg"))).simulation.structures
    area = gdstk.Polygon(structure.geometry.vertices_um).area()
    assert area == pytest.approx(0.6 + 0.8 * math.pi, rel=5e-5)  # chords sag by 0.05 nm


def test_a_guide_that_crosses_itself_has_no_hole():
    loop = {"straight": "2 um"}, {"bend": "270 deg", "radius": "1 um"}, {"straight": "2 um"}
    assert index_at(lay_out(scene(guide(*loop))), (1, 0), (2, 1), (3, 1), (1, -0.9)) == [2, 1, 2, 2]


def test_guides_run_on_through_the_layers_at_their_own_width():
    bent = guide({"straight": "1 um"}, {"bend": "90 deg", "radius": "2 um", "width": "800 nm"})
    layout = lay_out(scene(bent, ports=ENDS))
    (left, _, _), (_, top, _) = far_corners(layout)
    assert index_at(layout, (left, 0.19), (left, 0.21), (3.39, top), (3.41, top)) == [2, 1, 2, 1]
    assert [(port.axis, port.outward) for port in layout.ports] == [(0, "-"), (1, "+")]
    for port in layout.ports:
        axis = Grid.of(layout.simulation).axes[port.axis]
        node = axis.nearest_node(port.position_um)
        assert axis.node_um(node) == pytest.approx(port.position_um, abs=1e-9)
        assert min(node - axis.interior[0], axis.interior[1] - node) >= 8
    assert layout.issues == ()


def test_a_guide_that_ends_behind_its_port_is_carried_on_and_an_obstacle_is_reported():
    bar = block(x="[-2, 2] um", y="[-0.2, 0.2] um")
    port = {"name": "a", "center": "[1, 0] um", "outward": "+x"}
    layout = lay_out(scene(bar, ports=[port]))
    low, high = far_corners(layout)
    assert index_at(layout, (high[0], 0), (low[0], 0)) == [2, 1]
    blocked = lay_out(scene(bar, block(3, center="[1.6, 0] um", size="[0.5, 1] um"), ports=[port]))
    assert [(found.id, found.path) for found in blocked.issues] == [
        ("port-not-straight", "ports[0]")
    ]


def test_groups_turn_and_lattices_repeat():
    turned = {
        "type": "group",
        "rotate": "90 deg",
        "offset": "[5, 0] um",
        "objects": [guide({"straight": "1 um"})],
    }
    rod = {"type": "cylinder", "material": 3, "radius": "0.2 um"}
    rods = {
        "type": "lattice",
        "objects": [rod],
        "vectors": ["[1, 0] um", "[0.5, 1] um"],
        "counts": [3, 2],
        "omit": [[0, 1]],
    }
    layout = lay_out(scene(turned, rods, ports=ENDS[1:]))
    assert index_at(layout, (5, 0.9), (5.9, 0), (-1.25, -0.5), (-0.75, 0.5), (1.25, 0.5)) == [
        2,
        1,
        3,
        1,
        3,
    ]
    assert (layout.ports[0].axis, layout.ports[0].outward) == (1, "+")


PICTURE = np.array([[1, 1, 0], [0, 1, 0], [0, 1, 1], [0, 0, 0]])


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.csv", lambda path: np.savetxt(path, PICTURE, delimiter=",")),
        ("a.txt", lambda path: np.savetxt(path, PICTURE, "%d", newline="\r\n", encoding="utf-16")),
        ("b.csv", lambda path: path.write_text("0,9;0,8;0\n0;1;0,1\n0;1;1\n0;0;0\n;;\n")),
        ("a.npy", lambda path: np.save(path, PICTURE.astype(bool))),
        ("a.PNG", lambda path: Image.fromarray(np.uint8(255 * PICTURE)).convert("RGB").save(path)),
    ],
)
def test_a_pixel_map_lies_as_it_is_drawn(tmp_path, name, save):
    save(tmp_path / name)
    pixels = {"type": "pixels", "material": 2, "file": name, "x": "[0, 3] um", "y": "[0, 4] um"}
    (tmp_path / "scene.json").write_text(str(scene(pixels)).replace("'", '"'))
    points = [(i + d, 3 - j + d) for j in range(4) for i in range(3) for d in (0.01, 0.99)]
    assert index_at(lay_out(tmp_path / "scene.json"), *points) == list(np.repeat(1 + PICTURE, 2))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", b""),
        ("a.csv", b"1,0\n1\n"),
        ("a.csv", b"1,nan\n1,0\n"),
        ("a.csv", b"0,1,2\n1,0,1\n"),
        ("a.csv", b"1,0,\n1,1,\n"),
        ("a.npy", b"\x93NUMPY"),
        ("a.png", b"\x89PNG\r\n\x1a\n"),
    ],
)
def test_a_bad_pixel_map_is_refused(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    pixels = {"type": "pixels", "material": 2, "file": tmp_path / name, "x": "1 um", "y": "1 um"}
    found = refusal(scene(pixels))
    assert (found.id, found.path) == ("pixels-unreadable", "objects[0].file")


def test_a_gds_cell_brings_its_stack_and_its_ports(tmp_path):
    library = gdstk.Library()
    cell = library.new_cell("top")
    cell.add(gdstk.rectangle((0, -0.25), (3, 0.25), 1), gdstk.rectangle((1, -1), (2, 1), 3))
    for name, x, step in (("opt1", 0, -0.05), ("opt2", 3, 0.05)):  # as SiEPIC draws pins
        pin = gdstk.FlexPath(
            [(x - step, 0), (x + step, 0)], 0.5, simple_path=True, layer=1, datatype=10
        )
        cell.add(pin, gdstk.Label(name, (x, 0), layer=1, texttype=10))
    library.write_gds(tmp_path / "chip.gds")
    layer = {"layer": [1, 0], "material": 3, "z": "[0, 220] nm", "sidewall": "10 deg"}
    chip = {
        "type": "gds",
        "file": tmp_path / "chip.gds",
        "layers": [layer | {"etches": [{"layer": [3, 0], "depth": "70 nm"}]}],
    }
    layout = lay_out(scene(chip, dimensions=3, band="1.55 um"))
    assert [(port.name, port.outward) for port in layout.ports] == [("opt1", "-"), ("opt2", "+")]
    edge = far_corners(layout)[1][0]
    points = (1.5, 0, 0.14), (1.5, 0, 0.16), (3, 0, 0.215), (edge, 0.26, 0.01), (edge, 0.24, 0.21)
    assert index_at(layout, *points) == [3, 1, 3, 3, 1]
    assert layout.issues == ()
    missing = refusal(scene(chip | {"layers": [layer | {"layer": [7, 0]}]}, dimensions=3))
    assert (missing.id, missing.path[:10]) == ("gds-layer-missing", "objects[0]")


def symmetric_slab_index(core, cladding, thickness_um, ratio):
    def mismatch(n):
        inside, outside = math.sqrt(core**2 - n**2), math.sqrt(n**2 - cladding**2)
        return math.pi / 1.55 * thickness_um * inside - math.atan2(ratio * outside, inside)

    return brentq(mismatch, cladding, core, xtol=1e-13)


@pytest.mark.parametrize("tm", [False, True])
@pytest.mark.parametrize("thickness_um", [0.02, 0.22, 3])
def test_the_slab_mode_solves_its_dispersion_relation(tm, thickness_um):
    exact = symmetric_slab_index(3.5, 1.5, thickness_um, (3.5 / 1.5) ** 2 if tm else 1)
    found = slab_index([2.25, 2.25, 12.25, 2.25], [1, 0.3, thickness_um, 1], 1.55, tm)
    assert found == pytest.approx(exact, abs=1e-10)  # both are bisections


def test_the_2d_reduction_sees_each_stack_whatever_the_order():
    wafer, rib = (
        block(3.5, z=["-inf", "-2 um"]),
        guide({"straight": "4 um"}, material=3.5, z="[0, 220] nm"),
    )
    shelf = block(3.5, x="[1, 3] um", y="[-1, 1] um", z="[0, 90] nm")
    hole = {
        "type": "cylinder",
        "material": 1.5,
        "center": "[2, 0] um",
        "radius": "0.1 um",
        "z": "[0, 220] nm",
    }
    keys = {"dimensions": 3, "band": "1.55 um", "background": 1.5, "effective_index": "TE"}
    layout = lay_out(scene(rib, shelf, hole, wafer, ports=ENDS, **keys))
    full, thin = (symmetric_slab_index(3.5, 1.5, thickness, 1) for thickness in (0.22, 0.09))
    found = index_at(layout, (0.5, 0), (1.5, 0), (1.5, 0.5), (2, 0), (0.5, 0.5))
    assert found == pytest.approx([full, full, thin, 1.5, 1.5], abs=1e-6)  # read from a table
    assert Grid.of(layout.simulation).shape[2] == 1
    assert [found.id for found in layout.issues] == ["scene-approximated"]
    assert refusal(scene(rib, sources=[DIPOLE], **keys)).path == "sources[0]"
