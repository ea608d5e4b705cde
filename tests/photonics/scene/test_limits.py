"""Scenes past a limit, and faults that depend on the order of reading."""

import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks.limits import inputs as make
from benchmarks.limits.inputs import BALL, DIPOLE, scene
from yeeflow.agent_tools import describe_scene, validate_spec
from yeeflow.photonics.scene import quantities, size
from yeeflow.schemas import limits


def nested(depth):
    return {"type": "group", "objects": [nested(depth - 1)]} if depth else BALL


PERIODIC = {"domain": {"x": "0.1 nm", "y": "0.1 nm"}}
PERIODIC |= {"boundaries": {"x": "periodic", "y": "periodic"}}
TOO_LARGE = {
    "sources": (scene(sources=[DIPOLE] * 10_001), "sources"),
    "values": (scene(band=[1] * 10**6), None),
    "nesting": (scene(objects=[nested(20)]), None),
    "lattices": (scene(objects=[make.lattice(make.lattice(BALL, 300), 300)]), "objects[0]"),
    "vertices": (scene(objects=[BALL, make.lattice(make.polygon(200), 100)]), "objects[1]"),
    "images": (scene(**PERIODIC), "objects[0]"),
    "frequencies": (scene(band=make.band(10_000), monitors=make.planes(60)), "monitors[50]"),
}


@pytest.mark.parametrize(("spec", "path"), TOO_LARGE.values(), ids=TOO_LARGE)
def test_a_scene_past_a_limit(spec, path):
    assert [(found.id, found.path) for found in validate_spec(spec).issues] == [
        ("spec-too-large", path)
    ]


def test_a_pixel_map_of_too_many_rectangles(tmp_path):
    np.save(tmp_path / "map.npy", np.indices((500, 500)).sum(axis=0) % 2)
    pixels = {"type": "pixels", "material": 2, "x": "9 um", "y": "9 um"}
    report = validate_spec(scene(objects=[pixels | {"file": str(tmp_path / "map.npy")}]))
    assert [found.id for found in report.issues] == ["spec-too-large"]


def test_a_fault_late_in_a_long_list_keeps_its_place():
    objects = [BALL] * 1100 + [BALL | {"radius": 1}]
    assert [f.path for f in validate_spec(scene(objects=objects)).issues] == [
        "objects[1100].radius"
    ]


def test_a_long_chain_of_parameters():
    chain = {"p0": "1 nm"} | {f"p{i}": f"p{i - 1} + 1 nm" for i in range(1, 1000)}
    described = describe_scene(scene(parameters=chain, objects=[BALL | {"radius": "p999"}]))
    whole = json.loads(Path(described.files[0]).read_bytes())
    assert whole["parameters"][-1]["value"] == pytest.approx(1.0)


def test_each_use_of_a_bad_parameter_names_the_true_fault():
    objects = [BALL | {"radius": "r"}] * 2
    found = validate_spec(scene(parameters={"r": "1 nm + 2 fs"}, objects=objects)).issues
    assert [each.id for each in found] == ["wrong-unit"] * 3


def test_the_common_units_are_pints():
    for name, unit in quantities.COMMON_UNITS.items():
        assert unit == quantities.unit_from_pint(name)


def test_the_manual_states_the_limits():
    page = (Path(__file__).parents[3] / "docs/limits.md").read_text(encoding="utf-8")
    stated = {k: v for k, v in (vars(limits) | vars(size)).items() if k.startswith("MAX_")}
    stated |= stated.pop("MAX_ENTRIES")
    del stated["MAX_STATE_WORDS"], stated["MAX_LISTED_ISSUES"]
    for name, limit in stated.items():
        assert (f"{limit >> 20} MiB" if name.endswith("BYTES") else f"{limit:,}") in page, name
