import json

import pytest
from pydantic import TypeAdapter, ValidationError

import yeeflow as yf
from benchmarks.limits.inputs import BALL, scene, simulation
from yeeflow import YeeflowError, agent_tools


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("find_material", {"name": 3}),
        ("fit_material", {"name": "Si", "wavelength_min_um": "a", "wavelength_max_um": 1.6}),
        ("reference_lookup", {"query": None}),
        ("get_schema", {"definition": ["Scene"]}),
        ("edit_scene", {"template": "ring", "edits": [{"op": "move"}]}),
        ("edit_scene", {"template": "donut"}),
        ("reference_lookup", {"query": "port", "kind": "key"}),
    ],
)
def test_an_argument_of_the_wrong_type_gets_a_coded_error(name, arguments):
    with pytest.raises(YeeflowError, match="invalid-argument"):
        getattr(agent_tools, name)(**arguments)


@pytest.mark.parametrize(
    ("model", "keys", "path", "value"),
    [
        (yf.Scene, scene(bnad="1 um"), "bnad", "bnad"),
        (yf.Scene, scene(objects=[BALL | {"radius": "3 fs"}]), "objects[0].radius", "3 fs"),
        (yf.Simulation, simulation(pml_m=0.5), "pml_m", "0.5"),
        (yf.Simulation, simulation(grid={"type": "cubic"}), "grid.type", "cubic"),
    ],
)
def test_a_constructor_gives_the_path_the_value_and_a_fix(model, keys, path, value):
    with pytest.raises(YeeflowError, match="spec-rejected") as caught:
        model(**keys)
    (found,) = caught.value.issues
    assert found.path == path and value in found.message and found.fix
    with pytest.raises(ValidationError) as nested:  # inside a user's own model
        TypeAdapter(list[model]).validate_python([keys])
    assert nested.value.errors()[0]["loc"][0] == 0


def test_a_constructor_builds_what_the_loader_does():
    assert yf.Scene(**scene()) == yf.load_scene(json.dumps(scene()))
    built, loaded = yf.Simulation(**simulation()), yf.load_simulation(simulation())
    assert built == loaded and built.model_fields_set == set(simulation())


@pytest.mark.parametrize(
    "call",
    [
        lambda: yf.Scene(**scene()).adding(objects=BALL),
        lambda: yf.Scene(**scene()).with_parameters(3),
        lambda: yf.Scene(**scene()).parameter("gap"),
        lambda: yf.run(simulation(), device=None),
    ],
)
def test_other_calls_give_coded_errors(call):
    with pytest.raises(YeeflowError):
        call()
