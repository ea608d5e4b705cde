import json
import re
import typing
from pathlib import Path

import numpy as np
import pytest

from benchmarks.studies import exact
from tests.photonics.scene.building import DIPOLE, block, scene
from yeeflow import YeeflowError
from yeeflow.agent_tools import describe_scene, edit_scene
from yeeflow.photonics.scene.editing import Template

MANUAL = (Path(__file__).parents[3] / "docs/scenes.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def edit(op, target, value=None):
    return {"op": op, "target": target, "value": value}


def written(answer):
    return json.loads(Path(answer.scene_path).read_bytes())


@pytest.mark.parametrize("template", typing.get_args(Template))
def test_each_template_is_ready_to_run(template):
    answer = edit_scene(template=template)
    assert answer.ok
    assert [found.id for found in answer.issues if found.severity != "info"] == []


def test_a_scene_is_built_from_nothing():
    rod = {"name": "rod", "type": "cylinder", "material": 2, "center": "[3, 0] um", "radius": "r"}
    first = [
        edit("set", "dimensions", 2),
        edit("set", "band", "1 um"),
        edit("add", "parameters.r", "0.2 um"),
    ]
    draft = edit_scene([*first, edit("add", "objects", rod)])
    assert (draft.ok, draft.issues[0].id) == (False, "no-sources")
    before = Path(draft.scene_path).read_bytes()
    done = edit_scene(
        [edit("add", "sources", DIPOLE), edit("set", "rod", {"material": 3})], draft.scene_path
    )
    assert done.ok
    assert done.objects[1] == {
        "name": "rod",
        "shapes": 1,
        "n": 3,
        "x": [2.8, 3.2],
        "y": [-0.2, 0.2],
    }
    assert Path(draft.scene_path).read_bytes() == before


def test_renames_carry_their_references():
    renames = {"upper": "bus", "in": "a", "parameters.width": "w", "materials.core": "slab"}
    answer = edit_scene(
        [edit("rename", old, new) for old, new in renames.items()], template="coupler"
    )
    document = written(answer)
    assert document["ports"][0] == {"name": "a", "at": "bus.start"}
    assert document["port_symmetries"][0] == {"a": "through", "back": "cross"}
    assert (document["objects"][0]["width"], document["objects"][0]["material"]) == ("w", "slab")
    assert answer.axes == edit_scene(template="coupler").axes


@pytest.mark.parametrize(
    ("change", "code", "hint"),
    [
        (edit("set", "uper.width", "1 um"), "invalid-argument", "mean upper"),
        (edit("set", "upper.segments[9].straight", "1 um"), "invalid-argument", "whole"),
        (edit("delete", "upper.heading"), "invalid-argument", "width"),
        (edit("add", "band", "1 um"), "invalid-argument", "set"),
        (edit("rename", "parameters.gap", "width"), "invalid-argument", "another"),
        (edit("set", "upper.width", 0.5), "spec-rejected", "0.5 um"),
        (edit("delete", "upper"), "spec-rejected", "lower.start"),
    ],
)
def test_a_bad_edit_writes_nothing(change, code, hint):
    with pytest.raises(YeeflowError) as caught:
        edit_scene([change], template="coupler", output_path="new.json")
    assert caught.value.issue.id == code
    assert hint in caught.value.issue.fix
    assert list(Path().iterdir()) == []


def test_a_rename_does_not_take_the_place_of_a_library_material():
    edits = [edit("set", "background", "SiO2"), edit("rename", "materials.core", "SiO2")]
    with pytest.raises(YeeflowError, match="taken"):
        edit_scene(edits, template="coupler")


def test_no_file_is_overwritten():
    path = edit_scene(template="thin_film", output_path="film.json").scene_path
    before = Path(path).read_bytes()
    with pytest.raises(YeeflowError, match="Nothing was changed"):
        edit_scene([edit("set", "band", "500 nm")], path, output_path=path)
    assert Path(path).read_bytes() == before


def test_a_large_scene_gets_a_short_description(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    bars = [block(x=f"[{i}, {i + 0.5}] um") for i in range(400)]
    answer = describe_scene(scene(*bars, dimensions=1, sources=[DIPOLE]))
    assert len(answer.model_dump_json()) < 20_000
    assert len(json.loads(Path(answer.files[0]).read_bytes())["objects"]) == 401


def test_the_manuals_python_runs():
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)), names)
    truth = [exact.stack([(4, 0.15)], 2 * np.pi / w)[1] for w in np.linspace(0.7, 0.45, 6)]
    assert names["transmittance"].values == pytest.approx(truth, abs=0.03)  # 15 cells a wavelength
    assert (names["result"].folder / "scene.json").is_file()
    assert names["answer"].ok
