import contextlib
import math

import gdstk
import numpy as np
import pytest

from tests.photonics.damage import damaged
from tests.schemas.mutations import ROUNDS
from yeeflow.agent_tools import import_gds, validate_spec
from yeeflow.photonics.gds import StackLayer, read_layout
from yeeflow.photonics.layout import lay_out
from yeeflow.raster.rasterise import structure_at
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation

PINS = {"layer": 1, "datatype": 10}
ELBOW_PORTS = [("west", (0, 0), 180, 0.5), ("north", (3, 2), 90, 0.4)]
SECTION = "META('kfactory:cross_section:wide')={'layer_enclosure'=>'a','width'=>#500}"
NOTES = [
    "META('kfactory:ports:0')={'cross_section'=>'wide','info'=>{'name'=>'x'},'name'=>'west',"
    "'port_type'=>'optical','trans'=>[trans:m90 0,0]}",
    "META('kfactory:ports:1:name')='north'",
    "META('kfactory:ports:1:width')=#400",
    "META('kfactory:ports:1:dcplx_trans')=[dcplxtrans:r90 *1 3,2]",
    "META('kfactory:ports:2')={'cross_section'=>'wide','name'=>'e1','port_type'=>'electrical',"
    "'trans'=>[trans:r0 1000,0]}",
]


def saved(path, *cells, unit=1e-6):
    library = gdstk.Library(unit=unit, precision=1e-9)
    library.add(*cells)
    (library.write_oas if path.suffix == ".oas" else library.write_gds)(path)
    return path


def elbow(name="elbow"):
    arms = gdstk.rectangle((0, -0.25), (3.2, 0.25)), gdstk.rectangle((2.8, 0), (3.2, 2))
    return gdstk.Cell(name).add(*arms)


def with_path_pins(cell):
    cell.add(gdstk.FlexPath([(0.05, 0), (-0.05, 0)], 0.5, simple_path=True, **PINS))
    cell.add(gdstk.FlexPath([(3, 2.05), (3, 1.95)], 0.4, simple_path=True, **PINS))  # points in
    return cell.add(gdstk.Label("west", (0, 0), layer=1), gdstk.Label("north", (3, 2), layer=1))


def listed(ports):
    return [(port.name, port.center_um, port.angle_deg, port.width_um) for port in ports]


def inside(shapes, points):
    """By the solver's own rule for shapes, with the origin moved to (5, 5, 1)."""
    moved = [
        shape.model_dump()
        | {"vertices_um": (np.array(shape.vertices_um) + 5).tolist()}
        | {"slab_bounds_um": [z + 1 for z in shape.slab_bounds_um]}
        for shape in shapes
    ]
    sim = Simulation(
        size_um=(10, 10, 3),
        grid={"type": "uniform", "dl_um": 0.1},
        run={"n_steps": 1},
        structures=[{"geometry": each, "medium": {"permittivity": 4}} for each in moved],
    )
    return (structure_at(sim, *(np.array(points, float) + np.array([5, 5, 1])).T) >= 0).tolist()


@pytest.mark.parametrize(("name", "unit"), [("a.gds", 1e-6), ("a.gds", 1e-9), ("a.oas", 1e-6)])
def test_references_arrays_and_units(tmp_path, name, unit):
    um = 1e-6 / unit
    tile = gdstk.Cell("tile").add(gdstk.rectangle((0, 0), (um, 0.5 * um), layer=1))
    array = gdstk.Reference(tile, (um, 0), math.pi / 2, 2, x_reflection=True)
    array.repetition = gdstk.Repetition(3, 1, spacing=(2 * um, 0))
    drawing = read_layout(saved(tmp_path / name, gdstk.Cell("top").add(array), tile, unit=unit))
    assert drawing.cell == "top" and drawing.bounds_um == ((1, 0), (6, 2))
    areas = [gdstk.Polygon(shape.vertices_um).area() for shape in drawing.shapes["core"]]
    assert areas == pytest.approx([2, 2, 2])


def test_holes_etches_and_sloped_walls(tmp_path):
    halves = gdstk.rectangle((-2, -2), (0.3, 2), 1), gdstk.rectangle((0, -2), (2, 2), 1)
    hole, trench = gdstk.ellipse((0, 0), 0.5, layer=2), gdstk.rectangle((1, -3), (1.5, 3), 3)
    path = saved(tmp_path / "a.gds", gdstk.Cell("plate").add(*halves, hole, trench))
    etch = {"layer": (3, 0), "depth_um": 0.1}
    level = StackLayer(z_um=(0, 0.4), sidewall_deg=45, minus=[(2, 0)], etches=[etch])
    shapes = read_layout(path, stack=[level]).shapes["core"]
    # The outer wall is at |x| = 2.2 - z, on both sides of the depth of the etch.
    for z in (0.01, 0.29, 0.31, 0.39):
        assert inside(shapes, [(-2.19 + z, 1, z), (-2.21 + z, 1, z)]) == [True, False]
        assert inside(shapes, [(0, 0.33 + z, z), (0, 0.27 + z, z)]) == [True, False]
    # Neither the seam between the halves nor the keyhole to the hole opens into a groove.
    ring = [(0.8 * math.cos(a), 0.8 * math.sin(a), 0.39) for a in np.linspace(0, math.tau, 200)]
    assert all(inside(shapes, ring))
    points = [(1.25, 0, 0.29), (1.25, 0, 0.31), (1.02, 0, 0.31), (0.98, 0, 0.39)]
    assert inside(shapes, points) == [True, False, True, False]


def layer_one(cell):
    for polygon in cell.polygons:
        polygon.layer = 1
    return cell


def marked(kind):
    cell = layer_one(elbow())
    if kind == "paths":
        return [with_path_pins(cell)]
    if kind == "inner cell":
        return [with_path_pins(cell), gdstk.Cell("top").add(gdstk.Reference(cell))]
    if kind == "polygons":
        cell.add(gdstk.rectangle((0, -0.25), (0.1, 0.25), **PINS), gdstk.Label("west", (0, 0)))
        return [
            cell.add(
                gdstk.Polygon([(2.8, 2), (3.2, 2), (3, 2.2)], **PINS),
                gdstk.Label("north", (3, 2.2)),
            )
        ]
    if kind == "oasis notes":
        return [cell.set_property("KLAYOUT_CONTEXT", [SECTION, *NOTES])]
    reference, holder = gdstk.Reference(cell), gdstk.rectangle((0, 0), (1, 1))
    for number, note in enumerate(NOTES):
        reference.set_gds_property(number, note)
    context = gdstk.Cell("$$$CONTEXT_INFO$$$").add(reference, holder.set_gds_property(0, SECTION))
    return [context, cell]


@pytest.mark.filterwarnings("ignore:Saved file uses unofficial")  # as KLayout's long notes do
@pytest.mark.parametrize("kind", ["paths", "inner cell", "polygons", "oasis notes", "gds notes"])
def test_ports_as_gdsfactory_and_siepic_mark_them(tmp_path, kind):
    path = saved(tmp_path / ("a.oas" if "oasis" in kind else "a.gds"), *marked(kind))
    drawing = read_layout(path)
    assert listed(drawing.ports) == ELBOW_PORTS and not drawing.issues


@pytest.mark.parametrize("kind", ["paths", "inner cell", "polygons", "no markers"])
@pytest.mark.parametrize("z_um", [(0, 0.09), (-2, 0)], ids=["slab", "oxide"])
def test_ports_lie_in_the_core_whatever_runs_on_round_it(tmp_path, kind, z_um):
    cells = [layer_one(elbow())] if kind == "no markers" else marked(kind)
    cells[0].add(gdstk.rectangle((-1, -2), (5, 3), 3))
    stack = [StackLayer(name="wide", layer=(3, 0), z_um=z_um), StackLayer()]
    drawing = read_layout(saved(tmp_path / "a.gds", *cells), stack=stack)
    ports = drawing.ports or drawing.open_ends()
    assert [row[1:] for row in listed(ports)] == [row[1:] for row in ELBOW_PORTS]
    assert {port.layer for port in ports} == {"core"}


@pytest.mark.parametrize(("kind", "name"), [("paths", "a.oas"), ("polygons", "a.gds")])
def test_ports_follow_a_turned_mirrored_and_magnified_array(tmp_path, kind, name):
    (cell,) = marked(kind)
    array = gdstk.Reference(cell, (5, -3), math.pi / 2, 2, x_reflection=True)
    array.repetition = gdstk.Repetition(2, 1, spacing=(20, 0))
    ports = read_layout(saved(tmp_path / name, gdstk.Cell("top").add(array), cell)).ports
    one = [((5, -3), 270, 1), ((9, 3), 0, 0.8)]
    two = [((x + 20, y), *rest) for (x, y), *rest in one]
    assert sorted(row[1:] for row in listed(ports)) == one + two


def test_an_import_is_a_scene_that_is_ready_to_run(tmp_path):
    cell = marked("paths")[0].add(gdstk.rectangle((0, -1), (4, 2), 3))
    path, target = saved(tmp_path / "a.gds", cell), tmp_path / "scene.json"
    answer = import_gds(path, output_path=target)
    assert [found.id for found in answer.issues] == ["gds-layers-unused"]
    assert validate_spec(answer.scene_path).ok
    assert [(port.name, port.axis, port.outward) for port in lay_out(target).ports] == [
        ("west", 0, "-"),
        ("north", 1, "+"),
    ]
    before = target.read_bytes()
    with pytest.raises(YeeflowError, match="Nothing was changed"):
        import_gds(path, background=1.0, output_path=target)
    assert target.read_bytes() == before


def test_a_marker_on_no_guide_is_reported(tmp_path):
    cell = marked("paths")[0].add(gdstk.rectangle((8, 8), (8.1, 8.5), **PINS))
    answer = import_gds(saved(tmp_path / "a.gds", cell), output_path=tmp_path / "scene.json")
    assert listed(answer.ports) == ELBOW_PORTS
    assert "gds-port-skipped" in [found.id for found in validate_spec(answer.scene_path).issues]


def test_without_markers_the_open_ends_are_proposed(tmp_path):
    cell = layer_one(elbow()).add(gdstk.ellipse((1.5, -3), 2, layer=1, tolerance=0.002))
    answer = import_gds(saved(tmp_path / "a.gds", cell), output_path=tmp_path / "scene.json")
    assert [found.id for found in answer.issues] == ["gds-ports-guessed"]
    assert listed(answer.ports) == [("o1", (3, 2), 90, 0.4)]  # the west end is not on the edge


def test_what_is_missing_is_named(tmp_path):
    loop, lost = gdstk.Cell("loop"), gdstk.Cell("lost").add(gdstk.Reference("elsewhere"))
    dot = gdstk.Cell("dot").add(gdstk.rectangle((0, 0), (1, 1), 1))
    huge = gdstk.Cell("huge").add(gdstk.Reference(dot, columns=9999, rows=9999, spacing=(2, 2)))
    path = saved(tmp_path / "a.gds", elbow(), loop.add(gdstk.Reference("loop")), lost, dot, huge)
    for cell, code, words in [
        (None, "gds-cell-missing", "elbow, huge, lost"),
        ("elbo", "gds-cell-missing", "Name one: elbow"),
        ("elbow", "gds-layer-missing", "[[0, 0]]"),
        ("loop", "gds-unreadable", "contains itself"),
        ("lost", "gds-unreadable", "elsewhere"),
        ("huge", "gds-unreadable", "limit"),
    ]:
        with pytest.raises(YeeflowError) as caught:
            read_layout(path, cell, path_in_spec="objects[0]")
        found = caught.value.issue
        assert (found.id, found.path) == (code, "objects[0]") and words in found.message + found.fix


@pytest.mark.parametrize("name", ["a.gds", "a.oas"])
def test_damage_draws_only_coded_errors(tmp_path, name):
    whole = saved(tmp_path / name, *marked("inner cell")).read_bytes()
    for number, data in enumerate(damaged(whole, name, ROUNDS // 4)):
        (tmp_path / f"{number}{name}").write_bytes(data)
        with contextlib.suppress(YeeflowError):
            read_layout(tmp_path / f"{number}{name}")
