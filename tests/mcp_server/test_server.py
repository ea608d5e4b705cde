import json
import subprocess
import sys
from pathlib import Path

import anyio
import mcp
import pytest

from tests.flows.jobs import SLAB, new_slab, script
from yeeflow.agent_tools import TOOLS
from yeeflow.mcp_server.handlers import build_server


def in_session(work):
    async def session():
        async with mcp.Client(build_server()) as client:
            return await work(client)

    return anyio.run(session)


def call(tool, **arguments):
    return in_session(lambda client: client.call_tool(tool, arguments))


def test_piped_requests_are_all_answered_before_the_server_ends():
    hello = {"protocolVersion": "2024-11-05", "capabilities": {}}
    hello["clientInfo"] = {"name": "pipe", "version": "0"}
    check = {"name": "validate_spec", "arguments": {"spec": str(SLAB)}}
    requests = [("initialize", hello), ("tools/list", {}), ("tools/call", check)]
    lines = "".join(
        json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"
        for number, (method, params) in enumerate(requests)
    )
    done = subprocess.run([script("yeeflow-mcp")], input=lines, capture_output=True, text=True)
    replies = {reply["id"]: reply["result"] for reply in map(json.loads, done.stdout.splitlines())}
    assert (done.returncode, done.stderr) == (0, "")
    assert replies[0]["serverInfo"]["name"] == "yeeflow"
    assert [tool["name"] for tool in replies[1]["tools"]] == list(TOOLS)
    assert replies[2]["structuredContent"]["ok"]


def test_the_front_loads_nothing_heavy():
    code = """
import sys
import yeeflow.mcp_server.handlers, yeeflow.mcp_server.stdio
assert "numpy" not in sys.modules
yeeflow.mcp_server.handlers.load_tools().listing.result()
import yeeflow.api
print(*sorted({"prefect", "taichi", "xarray", "scipy", "matplotlib"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def test_tools_are_described_and_annotated():
    tools = in_session(lambda client: client.list_tools()).tools
    writing = {tool.name for tool in tools if not tool.annotations.read_only_hint}
    assert writing == {
        "run_simulation",
        "run_convergence",
        "run_smatrix",
        "solve_modes",
        "cancel_run",
        "measure",
        "export_result",
        "import_gds",
        "edit_scene",
        "plot_scene",
        "plot_result",
        "run_sweep",
    }
    for tool in tools:
        assert tool.description and tool.output_schema["type"] == "object"
        assert all("description" in each for each in tool.input_schema["properties"].values())


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "words"),
    [
        ("validate_spec", {"spec": str(SLAB), "devise": "cpu"}, "invalid-argument", "'device'"),
        ("validate_spec", {}, "invalid-argument", "'spec'"),
        ("run_status", {"run_id": "x", "wait_s": -1}, "invalid-argument", "wait_s is -1"),
        ("run_simulation", {"spec": "{}", "output_dir": "x"}, "spec-rejected", "size_um"),
        ("get_schema", {"definition": "Blob"}, "unknown-definition", "Blob"),
        ("open_result", {"result_dir": "nowhere"}, "result-unreadable", "nowhere"),
    ],
)
def test_a_failure_has_the_wire_formats_text(tool, arguments, code, words):
    result = call(tool, **arguments)
    prefix, _, rest = result.content[0].text.partition(": ")
    failure = json.loads(rest)
    assert result.is_error and prefix == f"Error executing tool {tool}"
    assert list(failure) == ["id", "severity", "message", "fix"]
    assert failure["id"] == code and words in failure["message"] + failure["fix"]


def test_a_run_selects_its_result_and_answers_come_as_text(tmp_path):
    run = json.loads(
        call("run_simulation", spec=new_slab(), output_dir=str(tmp_path)).content[0].text
    )
    assert run["monitors"] == ["R", "T", "probe"] and not run["run"]["aborted"]
    assert [json.loads(block.text)["name"] for block in call("list_monitors").content] == run[
        "monitors"
    ]
    assert json.loads(call("get_spectrum", monitor="T").content[0].text)["unit"] == "W"
    assert call("run_status", run_id=run["run_id"]).structured_content["run"] == run["run"]


def test_resources_answer_under_both_schemes():
    async def read_all(client):
        uris = [str(each.uri) for each in (await client.list_resources()).resources]
        return {uri: (await client.read_resource(uri)).contents[0].text for uri in uris}

    texts, skills = in_session(read_all), ("skill/SKILL.md", "skill/import/SKILL.md")
    for path in ("schema/simulation_v1.json", "capabilities", "error-codes", *skills):
        assert texts[f"yeeflow://{path}"] == texts[f"photonhub://{path}"]
    codes = json.loads(texts["yeeflow://error-codes"])
    assert [code["id"] for code in codes] == sorted(code["id"] for code in codes)
    assert list(codes[0]) == ["id", "severity", "category", "title", "fix"]
    assert len(json.loads(texts["yeeflow://capabilities"])["pinned_features"]) == 34


def test_an_answer_of_any_tool_that_is_too_long_is_cut_and_kept_in_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    faults = {"type": "flux", "name": "", "axis": "w", "freqs_hz": [], "position_um": "1", "x": 1}
    result = call("validate_spec", spec=new_slab() | {"monitors": [faults] * 30})
    answer = result.structured_content
    whole = json.loads(Path(answer["files"][-1]).read_bytes())
    assert len(result.content[0].text.encode()) < 20_000 and answer["abridged"]
    assert answer["issues"] == whole["issues"][: len(answer["issues"])] != whole["issues"]
