import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

from tests.photonics.scene.building import DIPOLE, block, guide, refusal, scene
from yeeflow import Scene, load_scene
from yeeflow.agent_tools import get_schema, validate_spec


@pytest.mark.parametrize(
    ("text", "length_um"),
    [
        ("220 nm", 0.22),
        ("220nm", 0.22),
        ("0.22 µm", 0.22),
        ("2.2e-7 m", 0.22),
        ("3 micron", 3),
        ("w/2 + 20 nm", 0.27),
        ("-(h - w)*2^-1", 0.125),
        ("-2^2*w + 3 um", 1),
        ("sqrt(w*h*2)", 0.5),
        ("max(w, h, 0)", 0.5),
        ("w*cos(60 deg)", 0.25),
        ("w*90°/pi", 0.25),
        ("c0/(299.792458 THz)", 1),
        ("(n + 1) nm", 0.004),
    ],
)
def test_arithmetic_with_units(text, length_um):
    parameters = {"h": "w/2", "w": "500 nm", "n": 3}
    rod = {"type": "cylinder", "material": 2, "radius": text}
    assert load_scene(scene(rod, parameters=parameters)).objects[0].radius == length_um


@pytest.mark.parametrize(
    ("value", "code", "hint"),
    [
        (0.5, "wrong-unit", '"0.5 um"'),
        ("2 THz", "wrong-unit", "length"),
        ("width + 20", "wrong-unit", "every term"),
        ("2 width", "wrong-unit", "*width"),
        ("5 nmm", "wrong-unit", "nm"),
        ("widht/2", "unknown-name", "Did you mean width"),
        ("width/0", "bad-expression", ""),
        ("(9^9^9^9) um", "bad-expression", ""),
        ("0,5 um", "bad-expression", ""),
        ("width.real", "bad-expression", ""),
        ("(" * 300 + "1 um", "bad-expression", ""),
        ("-1 um", "spec-constraint", ""),
        ("inf", "spec-constraint", ""),
        (True, "spec-wrong-type", ""),
    ],
)
def test_a_bad_value_is_refused_at_its_path(value, code, hint):
    rod = {"type": "cylinder", "material": 2, "radius": value}
    found = refusal(scene({"type": "group", "objects": [rod]}, parameters={"width": "1 um"}))
    assert (found.id, found.path) == (code, "objects[0].objects[0].radius")
    assert hint in found.fix


WAVE = {"type": "plane_wave", "direction": "+x", "polarization": "Ez"}
ROD = {"type": "cylinder", "material": 2, "radius": "1 um"}


@pytest.mark.parametrize(
    ("spec", "code", "path", "hint"),
    [
        (scene(block("Silicn")), "unknown-material", "objects[0].material", "Si"),
        (
            scene(block("cor"), materials={"core": 2}),
            "unknown-material",
            "objects[0].material",
            "core",
        ),
        (scene(block("Si"), band="10 nm"), "material-out-of-range", "objects[0].material", ""),
        (scene(block(centre=[0, 0])), "spec-unknown-field", "objects[0].centre", "mean center"),
        (scene({"type": "cilinder"}), "spec-invalid-choice", "objects[0].type", "mean cylinder"),
        (
            scene(sources=[WAVE], mirrors={"y": "electric"}),
            "scene-invalid",
            "mirrors.y",
            "magnetic",
        ),
        (
            scene(block(size=["1 mm"] * 3), dimensions=3),
            "spec-too-large",
            "numerics.cells_per_wavelength",
            "units",
        ),
        (scene(band=1.55), "wrong-unit", "band", "THz"),
        (scene(band={"from": "1 um", "to": 2}), "wrong-unit", "band.to", "THz"),
        (scene(parameters={"a": "b", "b": "a"}), "bad-expression", "parameters.a", ""),
        (scene(block(z=[0, "1 um"])), "scene-invalid", "objects[0]", "effective_index"),
        (scene(block(name="a"), block(name="A")), "spec-constraint", "objects", "Rename"),
        (scene(boundaries={"x": "periodic"}), "scene-invalid", "domain.x", "length"),
        (
            scene(ROD, sources=[WAVE | {"angle": "5 deg"}]),
            "scene-invalid",
            "sources[0].angle",
            "periodic",
        ),
        (
            scene(sources=[WAVE | {"direction": "+z"}]),
            "spec-constraint",
            "sources[0].direction",
            "",
        ),
        (
            scene(sources=[DIPOLE | {"center": "[3, 0] um"}], domain={"x": "2 um"}),
            "scene-invalid",
            "sources[0].center",
            "domain.x",
        ),
        (
            scene(sources=[DIPOLE | {"center": "[-1, 0] um"}], mirrors={"x": "magnetic"}),
            "scene-invalid",
            "sources[0].center",
            "mirror",
        ),
        (
            scene(guide({"straight": "1 um"}), ports=[{"name": "a", "at": "bus.ned"}]),
            "unknown-name",
            "ports[0].at",
            "bus.end",
        ),
        (
            scene(
                guide({"bend": "30 deg", "radius": "2 um"}), ports=[{"name": "a", "at": "bus.end"}]
            ),
            "scene-invalid",
            "ports[0]",
            "Bend",
        ),
        (scene(block(x=[0, "1 m"]), sources=[DIPOLE]), "spec-too-large", "domain.x", "units"),
        (
            scene({"type": "lattice", "objects": [ROD], "vectors": ["[3, 0] um"], "counts": [1e9]}),
            "spec-too-large",
            "objects[0]",
            "",
        ),
    ],
)
def test_a_fault_has_a_code_a_path_and_a_fix(spec, code, path, hint):
    found = refusal(spec)
    assert (found.id, found.path) == (code, path)
    assert hint in found.fix
    assert validate_spec(spec).issues[0] == found


def test_issues_of_the_simulation_point_into_the_scene():
    rods = {"type": "lattice", "objects": [ROD], "vectors": ["[3, 0] um"], "counts": [3]}
    unstable = {"permittivity": 1, "drude": [{"plasma_frequency_hz": 1e18}]}
    report = validate_spec(
        scene(rods, block({"medium": unstable}, size="[1, 1] um"), sources=[DIPOLE])
    )
    [error] = [found for found in report.issues if found.severity == "error"]
    assert (error.id, error.path, report.ok) == ("engine-rejected", "objects[1]", False)


def test_a_band_steps_evenly_in_its_own_unit():
    by_wavelength = load_scene(scene(band={"from": "1 um", "to": "2 um", "points": 3})).band
    by_frequency = load_scene(scene(band={"from": "300 THz", "to": "100 THz", "points": 3})).band
    assert 299792458e6 / np.array(by_wavelength) == pytest.approx([2, 1.5, 1], rel=1e-11)
    assert by_frequency == (1e14, 2e14, 3e14)


def test_a_bare_number_takes_its_parameters_unit():
    parameters = {"w": "500 nm", "fill": 0.5, "tilt": "1e1deg", "half": "w/2"}
    changed = Scene(**scene(parameters=parameters)).with_parameters(
        {"w": np.float64(300), "fill": 0.25, "tilt": 5}
    )
    values = [changed.parameter(name) for name in parameters]
    assert values == [(300, "nm"), (0.25, ""), (5, "deg"), (0.15, "um")]


def test_a_scene_keeps_what_was_written():
    written = scene(block("Si", x=[0, "w"]), parameters={"w": "1 um"})
    loaded = pickle.loads(pickle.dumps(load_scene(written)))
    assert loaded.model_dump() == written
    assert json.loads(loaded.text()) == {"format_version": 1} | written


def test_the_schema_resolves_and_names_every_key():
    schema = get_schema("Scene").json_schema
    assert set(schema["properties"]) == set(Scene.model_fields)
    references = json.dumps(schema).split('"#/$defs/')[1:]
    assert {text.partition('"')[0] for text in references} <= set(schema["$defs"])
    assert "outward" in get_schema("Scene.Port").json_schema["properties"]


def test_a_plain_simulation_loads_neither_pint_nor_the_scene_models():
    code = (
        "import sys; from yeeflow.agent_tools import validate_spec; validate_spec('{}');"
        "assert not {'pint', 'yeeflow.photonics.scene.model'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
