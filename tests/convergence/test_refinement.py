"""The rungs of a ladder pose one problem. Nothing is solved here."""

import math
from pathlib import Path

import numpy as np
import pytest

from tests.convergence.specs import BOX_POWER, TRANSMISSION, box, dipole, line_current, slab
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.refinement.ladder import errors_of
from yeeflow.convergence.refinement.scales import bounds_um
from yeeflow.convergence.request import checked_study
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.spec import load_simulation

SHARED = Path(__file__).parents[3] / "shared"
LEVELS = (4, 5, 7, 12)
ROUNDING_UM = 1e-9


def anything(result):
    return 0.0


def rungs(spec, metric=anything, **knobs):
    ladder = checked_study(spec, metric).ladder
    return [ladder(Knobs(level, **knobs)) for level in LEVELS]


def grating(**changes):
    bar = box([0.31, 0, 1.3], [0.37, 9, 0.42], permittivity=4.0)
    return slab(size_um=[0.74, 0.02, 2.6], structures=[bar]) | changes


def test_periods_layers_and_faces_stay_the_same():
    facts = []
    for rung in rungs(grating()):
        grid = Grid.of(rung.sim)
        x, y, z = grid.axes
        assert (x.length_um, y.length_um) == pytest.approx((0.74, 0.02), abs=ROUNDING_UM)
        faces = bounds_um(rung.sim.structures[0].geometry)
        for axis, (low, high) in ((x, faces[0]), (z, faces[2])):
            assert max(abs(axis.nodes_um - face).min() for face in (low, high)) < ROUNDING_UM
        source, plane = rung.sim.sources[0].position_um, rung.sim.monitors[1].position_um
        places = np.array([faces[2][0], source, plane]) - rung.shift_um[2]
        assert places == pytest.approx([1.09, 0.7, 2.0], abs=ROUNDING_UM)
        conductivity = rung.sim.pml_sigma_max / grid.dt_s
        facts.append([z.node_um(z.layers), z.length_um, conductivity, rung.sim.run.run_time_s])
    assert np.ptp(facts, axis=0) / facts[0] == pytest.approx(0, abs=1e-9)
    assert facts[0][0] >= 12 * 0.02


def test_a_dipole_keeps_its_moment_and_a_step_count_its_time():
    spec = line_current(run={"n_steps": 3000})
    for rung in rungs(spec, BOX_POWER):
        grid, source = Grid.of(rung.sim), rung.sim.sources[0]
        cell_um = grid.sample_cell_um(source.polarization, source.center_um)
        assert source.amplitude * math.prod(cell_um) == pytest.approx(0.04**3)
        assert rung.sim.run.run_time_s == pytest.approx(3000 * Grid.of(load_simulation(spec)).dt_s)


def test_a_graded_mesh_keeps_its_grading():
    widths = np.concatenate([[0.04] * 25, [0.01] * 64, [0.04] * 24])
    coords = {"z": np.append(0, widths.cumsum()[:-1]).tolist()}
    for rung in rungs(slab(grid={"type": "graded", "dl_um": 0.02, "coords": coords})):
        z = Grid.of(rung.sim).axes[2]
        assert z.widths_um[0] > 3 * z.widths_um[z.snap(1.3 + rung.shift_um[2])]


def test_what_runs_into_the_layers_still_does_when_they_move_out():
    guide = box([1.0, 1.0, 0], [2.0, 0.2, 1], permittivity=2.0)
    corners = [[0, 0.2], [2, 1.2], [2, 1.4], [0, 0.4]]
    shape = {"type": "polyslab", "axis": "z", "vertices_um": corners, "slab_bounds_um": [-1, 1]}
    spec = line_current(structures=[guide, {"geometry": shape, "medium": {"permittivity": 2.0}}])
    rung = rungs(spec, layers=2, distance=2)[0]
    length_um = Grid.of(rung.sim).axes[0].length_um
    assert length_um > 4
    for part in rung.sim.structures:
        assert bounds_um(part.geometry)[0] == pytest.approx((0, length_um), abs=ROUNDING_UM)
    (x0, y0), (x1, y1) = rung.sim.structures[1].geometry.vertices_um[:2]
    assert (y1 - y0) / (x1 - x0) == pytest.approx(0.5)


def test_an_axis_along_which_nothing_varies_becomes_one_cell_of_the_same_area():
    for rung in rungs(slab(size_um=[0.08, 0.12, 2.6])):
        x, y, _ = Grid.of(rung.sim).axes
        assert (x.n, y.n) == (1, 1)
        assert x.length_um * y.length_um == pytest.approx(0.08 * 0.12)


def test_a_pole_that_a_coarse_time_step_would_upset_is_stable_on_every_rung():
    pole = {"resonance_frequency_hz": 3e15, "delta_eps": 1.1}
    glass = box([0, 0, 1.3], [9, 9, 0.5], permittivity=1.0, lorentz=pole)
    spec = slab(0.005, structures=[glass], run={"run_time_s": 1e-13, "courant": 0.9})
    assert not any(errors_of(rung.sim) for rung in rungs(spec))


def test_a_sheet_of_dipoles_is_refused():
    sheet = [dipole([1.0, 0.8 + 0.04 * j, 0], "Ez") for j in range(10)]
    with pytest.raises(YeeflowError, match=r"cannot-refine.*sheet"):
        checked_study(line_current(sources=sheet), BOX_POWER)


def test_a_mode_profile_from_another_mesh_is_refused():
    mode = {"type": "mode_source", "n_eff": 1.0, "nu": 1, "nv": 1, "profile": [1.0]}
    with pytest.raises(YeeflowError, match=r"cannot-refine.*mode source"):
        checked_study(slab(sources=[slab()["sources"][0] | mode]), TRANSMISSION)


def thick(dl_um):
    return {"pml_num_layers": round(0.4 / dl_um)}


@pytest.mark.parametrize(
    ("builder", "what"),
    [
        (lambda dl: slab(dl, pml_num_layers=5), "layers' thickness"),
        (lambda dl: slab(dl, **thick(dl), size_um=[0.7413, 0.3071, 2.6]), "period"),
        (lambda dl: slab(dl, **thick(dl), run={"n_steps": 5000}), "run time"),
        (lambda dl: line_current(dl), "moment"),
        (
            lambda dl: line_current(dl, sources=[dipole([1, 1, 0], "Ez", dl**-2)], monitors=[
                {"type": "field_time", "name": "p", "fields": ["Ez"],
                 "center_um": [round(1.15 / dl) * dl, 1, 0]},
            ]),
            "place of monitors",
        ),
        (lambda dl: slab(0.02), "do not shrink"),
    ],
)  # fmt: skip
def test_a_builder_whose_problem_changes_is_refused(builder, what):
    with pytest.raises(YeeflowError, match=f"cannot-refine.*{what}"):
        checked_study(builder, anything)


def test_a_builder_is_asked_for_cells_that_divide_its_period():
    for rung in rungs(
        lambda dl: grating(size_um=[0.74, dl, 2.6], grid=slab(dl)["grid"], **thick(dl))
    ):
        assert Grid.of(rung.sim).axes[0].length_um == pytest.approx(0.74, abs=ROUNDING_UM)


@pytest.mark.skipif(not SHARED.is_dir(), reason="the spec corpus is absent")
def test_every_spec_of_the_corpus_is_refined_or_refused_with_a_reason():
    paths = [*SHARED.glob("specs/valid/*.json"), *SHARED.glob("physics/*.json")]
    refused = {}
    for path in (p for p in paths if p.stem not in ("cases", "modes")):
        try:
            made = rungs(path)[:3] + rungs(path, run_time=1, layers=1, distance=1)[:1]
        except YeeflowError as error:
            refused[path.stem] = str(error)
        else:
            assert [issue for rung in made for issue in errors_of(rung.sim)] == [], path.stem
    excuses = ("mode source", "sheet", "spec-rejected")
    assert {n: why for n, why in refused.items() if not any(e in why for e in excuses)} == {}
