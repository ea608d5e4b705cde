import pytest

from yeeflow import YeeflowError, agent_tools


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("find_material", {"name": 3}),
        ("fit_material", {"name": "Si", "wavelength_min_um": "a", "wavelength_max_um": 1.6}),
        ("reference_lookup", {"query": None}),
        ("get_schema", {"definition": ["Scene"]}),
        ("edit_scene", {"template": "ring", "edits": [{"op": "move"}]}),
    ],
)
def test_an_argument_of_the_wrong_type_gets_a_coded_error(name, arguments):
    with pytest.raises(YeeflowError, match="invalid-argument"):
        getattr(agent_tools, name)(**arguments)
