import json
import shutil
from pathlib import Path

import pytest

from tests.mcp_server.test_server import call, in_session
from yeeflow.agent_tools import TOOLS, reference_lookup
from yeeflow.agent_tools.definition import define
from yeeflow.agent_tools.examples import ANY_RUN, EXAMPLES
from yeeflow.engine.client import shut_down

REPOSITORY = Path(__file__).parents[2]


def answer_to(name, run_id):
    arguments = {
        key: run_id if value == ANY_RUN else value for key, value in EXAMPLES[name].items()
    }
    result = call(name, **arguments)  # the client checks the answer against its schema
    assert not result.is_error, result.content[0].text
    assert sum(len(getattr(block, "text", "").encode()) for block in result.content) < 20_000
    return result.structured_content


def state_of(*folders):
    paths = [path for folder in folders for path in (folder, *folder.rglob("*"))]
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in paths}


def test_every_example_works_and_the_read_only_tools_write_nothing(
    tmp_path, private_homes, monkeypatch
):
    assert set(EXAMPLES) == set(TOOLS)
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("yeeflow.mcp_server.tools.warm_up", lambda: None)
    run_id = None
    for name in EXAMPLES:
        if not TOOLS[name].read_only:
            answer = answer_to(name, run_id)
            run_id = answer.get("run_id", run_id)
            if answer.get("status") == "running":  # on a slow machine
                answer = call("run_status", run_id=run_id, wait_s=600).structured_content
            assert answer.get("status", "completed") == "completed", name
    shut_down()
    before = state_of(tmp_path, private_homes)
    for name in EXAMPLES:
        if TOOLS[name].read_only:
            answer_to(name, run_id)
            assert state_of(tmp_path, private_homes) == before, name


def test_the_tools_fit_a_models_budget():
    tools = in_session(lambda client: client.list_tools()).tools
    assert sum(len(t.name + t.description + json.dumps(t.input_schema)) for t in tools) < 48_000


@pytest.mark.parametrize("name", TOOLS)
def test_a_misspelt_argument_is_an_error(name):
    result = call(name, **EXAMPLES[name], no_such_argument=1)
    assert result.is_error and "has no argument 'no_such_argument'" in result.content[0].text
    assert define(name).input_schema()["additionalProperties"] is False


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("fwidth_hz", "GaussianPulse.fwidth_hz"),
        ("cells per wavelenght", "Scene.Numerics.cells_per_wavelength"),
        ("step-cap-reached", "step-cap-reached"),
        ("gold", "Au"),
        ("ZnO", "ZnO"),
        ("ring resonator", "ring"),
        ("touchstone", "check_touchstone"),
        ("far field", "Metric.far_field"),
        ("adjoint", "adjoint gradients"),
        ("my fields blow up", "faq.md#the-fields-blow-up"),
        ("convergence", "convergence.md"),
        ("ports for s-parameters", "s-parameters.md#ports"),
        ("numerics.md#conventions", "numerics.md#conventions"),
    ],
)
def test_a_look_up_finds_the_name(query, name):
    assert name in [entry.name for entry in reference_lookup(query, limit=3).matches]


def test_a_look_up_may_find_nothing():
    assert reference_lookup("qqqzzz").total == reference_lookup("").total == 0
    assert {each.kind for each in reference_lookup("port", kind="tool").matches} == {"tool"}
