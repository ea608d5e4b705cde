"""Each rule of the stages before the engine, from both sides where it has an edge."""

import math

import pytest

from tests.schemas.specs import (
    CW,
    DELETE,
    F0,
    LIT,
    OPEN,
    corpus_spec,
    dipole,
    edited,
    flux,
    needs_corpus,
)
from yeeflow.schemas.checks.report import validate

RULE = "spec-constraint"
MEDIUM = "structures.0.medium"
POLE = {"resonance_frequency_hz": 1e14, "delta_eps": 1}
DATA = {"shape": [2, 2, 2], "values": [1] * 8}
BALL = {"type": "sphere", "center_um": [1, 1, 1], "radius_um": 0.2}
PROBE = {"type": "field_time", "name": "p", "center_um": [1, 1, 1], "fields": ["Ez"]}


def found(spec, edits):
    return [(issue.id, issue.path) for issue in validate(edited(spec, edits)).issues]


def graded(*nodes):
    return {"type": "graded", "dl_um": 0.05, "coords": {"x": nodes}}


@pytest.mark.parametrize(
    ("edits", "id", "path"),
    [
        ({"run.n_steps": 600.0}, "spec-wrong-type", "run.n_steps"),
        ({"grid.dl_um": True}, "spec-wrong-type", "grid.dl_um"),
        ({"run.courant": None}, "spec-wrong-type", "run.courant"),
        ({"grid.dl_um": math.nan}, RULE, "grid.dl_um"),
        ({"run.n_steps": 2**31}, RULE, "run.n_steps"),
        ({"run": {}}, RULE, None),
        ({"run.shutoff": 0, "run.dft_shutoff": 1e-3}, RULE, "run"),
        ({"size_um": [2, 2]}, RULE, "size_um[2]"),
        ({"size_um": [100, 100, 100]}, RULE, None),
        ({"size_um.0": 1e308, "grid.dl_um": 1e-320}, RULE, None),
        ({"schema_version": "2.0"}, RULE, "schema_version"),
        ({"sources.0.type": DELETE}, "spec-missing-field", "sources[0].type"),
        ({"monitors.0.flux": 1}, "spec-unknown-field", "monitors[0].flux"),
        ({"monitors.0.freqs_hz": [-F0]}, RULE, "monitors[0].freqs_hz[0]"),
        ({"monitors.0.freqs_hz": [F0, F0]}, RULE, "monitors[0].freqs_hz"),
        ({"monitors.0.name": "NUL.x"}, RULE, "monitors[0].name"),
        ({"monitors.0.name": "../T"}, RULE, "monitors[0].name"),
        ({"monitors.0.name": "T" * 252}, "spec-invalid", "monitors[0].name"),
        ({"monitors.0.center_um": [1, 1]}, RULE, "monitors[0]"),
        ({"monitors": [flux(2, "T"), flux(2, "t")]}, RULE, "monitors"),
        ({"monitors.0.position_um": 2.79}, RULE, None),
        ({"grid": graded(0, 0.01, 1, 2)}, RULE, "grid"),
        ({"grid": graded(0, 0.5, 1, 1.6), "boundaries.x": "periodic"}, RULE, None),
        ({"symmetry": [1, 0, 0], "boundaries.x": "periodic"}, RULE, None),
        ({"bloch_k_per_um": [1, 0, 0]}, RULE, None),
        ({f"{MEDIUM}.poles": [POLE] * 6, f"{MEDIUM}.lorentz": POLE}, RULE, "structures[0].medium"),
        ({f"{MEDIUM}.pec": True, f"{MEDIUM}.lorentz": POLE}, RULE, "structures[0].medium"),
        (
            {f"{MEDIUM}.permittivity_data": DATA, "structures.0.geometry": BALL},
            RULE,
            "structures[0]",
        ),
        ({"sources.0.source_time.carrier_index": 0}, RULE, "sources[0].source_time"),
        ({"sources.0.center_um.0": 0.599}, "source-in-boundary", "sources[0]"),
        ({"monitors.0.position_um": 2.18}, "flux-plane-in-boundary", "monitors[0]"),
        (
            {"pml_num_layers": 20, "monitors": [PROBE | {"center_um": [1, 1.2, 1.4]}]},
            "boundary-layers-overlap",
            "boundaries.x",
        ),
        (
            {"sources.0.source_time": CW | {"ramp_cycles": 12}},
            "cw-ramp-longer-than-run",
            "sources[0].source_time",
        ),
        ({"monitors": [PROBE | {"center_um": [1, 0.6, 1]}]}, "absorbing-band", "monitors[0]"),
        ({"monitors": [PROBE | {"interval_steps": 19}]}, "aliasing", "monitors[0]"),
        ({"monitors.0.freqs_hz": [F0 + 3.04 * 3e13]}, "out-of-band", "monitors[0]"),
    ],
)
def test_a_broken_rule_gives_one_issue(edits, id, path):
    assert found(OPEN, edits) == [(id, path)]


@pytest.mark.parametrize(
    "edits",
    [
        {f"{MEDIUM}.{key}": None for key in ("poles", "drude", "pec", "lorentz")},
        {"sources.0.center_um": [0.6, 1.8, 2.2]},
        {"sources.0.center_um.0": 0, "symmetry": [1, 0, 0]},
        {"monitors.0.position_um": 2.17},
        {"monitors.0.freqs_hz": [F0 + 3.03 * 3e13]},
        {"monitors": [PROBE | {"interval_steps": 18}]},
        {"monitors": [PROBE | {"interval_steps": 26}], "sources.0.source_time": CW},
        {"size_um.0": 0.05, "boundaries.x": "bloch", "sources.0.center_um.0": 0},
    ],
)
def test_the_other_side_of_a_rule_passes(edits):
    assert found(OPEN, edits) == []


@pytest.mark.parametrize(
    ("edits", "passes"),
    [
        ({"boundaries": {"x": "pec", "y": "pmc"}}, True),
        ({"boundaries": {"x": "pec", "y": "pmc"}, "symmetry": [-1, 1, 0]}, True),
        ({"boundaries": {"x": "pmc", "y": "pec"}}, False),
        ({"boundaries": {"x": "pec", "y": "pmc"}, "symmetry": [1, 1, 0]}, False),
        ({"boundaries.x": "pml"}, False),
        ({"symmetry": [0, 0, -1]}, False),
        ({"sources.0.angle_theta": 0.3}, False),
        ({"sources.0.angle_theta": 0.3, "boundaries.x": "bloch"}, True),
        ({"sources.0.angle_theta": 0.3, "sources.0.angle_phi": 1, "boundaries.x": "bloch"}, False),
    ],
)
def test_the_sides_of_a_plane_wave_must_fit_it(edits, passes):
    assert found(LIT, edits) == ([] if passes else [(RULE, None)])


@pytest.mark.parametrize(("count", "issues"), [(7, 7), (8, 1)])
def test_a_sheet_of_dipoles_gives_one_issue(count, issues):
    sheet = [dipole(0.3 + 0.05 * (i % 2), 0.7 + 0.06 * i, 1.3 - 0.06 * i) for i in range(count)]
    expected = [("source-in-boundary", f"sources[{1 + i}]") for i in range(issues)]
    assert found(OPEN, {"sources": [dipole(1, 1.5, 2), *sheet]}) == expected


@needs_corpus
@pytest.mark.parametrize(
    ("edits", "id"),
    [
        ({"structures.0.name": "renamed"}, None),
        ({"sources.0.position_um": 0.85}, "mode-source-stale"),
        ({"sources.0.amplitude": 0}, "modal-port-not-ready"),
        ({"monitors.1.freqs_hz": [1.9e14]}, "modal-port-not-ready"),
        ({"monitors.0.center_um.0": 0.82}, "modal-port-not-ready"),
        ({"monitors.1.mode_port.dl_um": 0.0044}, "modal-port-not-ready"),
        ({"monitors.0.center_um.0": 0.7}, RULE),
        ({"monitors.0.mode_port.out_direction": "+"}, RULE),
        ({"monitors.1.mode_port.size_um.0": 1.5}, RULE),
        ({"monitors.1.fields": ["Ey", "Ez", "Hy"]}, RULE),
        ({"monitors.0.mode_port.modes.1": DELETE}, None),
        (
            {"monitors.0.mode_port.modes.1": DELETE, "monitors.0.mode_port.thickness_axis": "y"},
            RULE,
        ),
    ],
)
def test_ports_and_solved_modes(edits, id):
    assert found(corpus_spec("strip_mode_source"), edits) == ([(id, None)] if id else [])


def test_every_device_solves_the_same_bytes():
    reports = [validate(OPEN, device) for device in ("cuda", "vulkan", "auto", "gpu", "gpu:0,1")]
    assert len({report.input_sha256 for report in reports}) == 1
    assert {report.input_sha256_basis for report in reports} == {"local-execution"}
    unknown = validate(OPEN, "tpu")
    assert [issue.id for issue in unknown.issues] == ["invalid-argument"]
    assert set(unknown.stages.values()) == {"skipped"}
