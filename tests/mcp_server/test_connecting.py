import json
import os
import shutil
import subprocess
import tomllib

import anyio
import httpx
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client

from tests.flows.jobs import SLAB, script
from tests.results.recordings import written
from yeeflow.agent_tools import TOOLS
from yeeflow.agent_tools.definition import PATH_ARGUMENT, define
from yeeflow.agent_tools.examples import EXAMPLES
from yeeflow.mcp_server.client_configs import CLIENTS, client_config
from yeeflow.mcp_server.skills import IMPORT_SKILL, WORKING_SKILL, skill_text
from yeeflow.photonics.scene.editing import template_document
from yeeflow.schemas.issues import YeeflowError

TOKEN = "a-token-for-these-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def printed(*arguments):
    return subprocess.run([script("yeeflow-mcp"), *arguments], capture_output=True, text=True)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    root = tmp_path_factory.mktemp("served") / "root"
    root.mkdir()
    command = [script("yeeflow-mcp"), "--transport", "streamable-http", "--port", "0"]
    environment = os.environ | {"YEEFLOW_MCP_TOKEN": TOKEN}
    with subprocess.Popen(
        [*command, "--root", root], env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stderr.readline().split()[1], root
        finally:
            server.terminate()


def test_http_needs_the_token_and_its_own_host_and_origin(served):
    url, _ = served
    hello = {"protocolVersion": "2025-03-26", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "0"}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}

    def status(headers):
        headers = headers | {"Accept": "application/json, text/event-stream"}
        return httpx.post(
            url, json=request, headers=headers, trust_env=False, timeout=60
        ).status_code

    assert url.startswith("http://127.0.0.1:")
    assert status(BEARER) == 200
    assert status({}) == status({"Authorization": f"Bearer {TOKEN[:-1]}"}) == 401
    assert status(BEARER | {"Host": "elsewhere.invalid"}) == 421
    assert status(BEARER | {"Origin": "http://elsewhere.invalid"}) == 403


def test_the_python_client_works_over_http_inside_the_root(served):
    url, root = served
    shutil.copy(SLAB, root / "slab.json")
    shutil.copy(SLAB, root.parent / "slab.json")

    async def session():
        async with (
            create_mcp_http_client(headers=BEARER) as http,
            mcp.Client(streamable_http_client(url, http_client=http)) as client,
        ):
            return [
                await client.call_tool(tool, arguments)
                for tool, arguments in [
                    ("run_simulation", {"spec": "slab.json", "wait_s": 600}),
                    ("estimate", {"spec": "../slab.json"}),
                ]
            ]

    inside, outside = anyio.run(session)
    assert inside.structured_content["status"] == "completed"
    assert inside.structured_content["output_dir"].startswith(str(root.resolve()))
    assert outside.is_error and "outside-root" in outside.content[0].text


def test_no_path_leads_out_of_the_root(tmp_path, monkeypatch):
    root, outside = tmp_path / "root", written(tmp_path / "outside")
    root.mkdir()
    (root / "link").symlink_to(outside)
    (outside / "nk.csv").write_text("nm,n\n100,2\n9000,2\n")
    monkeypatch.chdir(root)
    monkeypatch.setenv("YEEFLOW_FILE_ROOT", str(root))
    scene = template_document("thin_film")
    pixels = {"type": "pixels", "material": 2, "file": "link/nk.csv", "x": "1 um", "y": "1 um"}
    calls = [
        ("estimate", {"spec": "link/sim.json"}),
        ("describe_scene", {"spec": scene | {"background": {"table": "link/nk.csv"}}}),
        ("describe_scene", {"spec": {"band": "1 um", "dimensions": 2, "objects": [pixels]}}),
    ]
    for name in TOOLS:
        for key in filter(PATH_ARGUMENT.fullmatch, define(name).arguments.model_fields):
            for path in (str(outside), "../outside", "link/new.json"):
                calls.append((name, EXAMPLES[name] | {key: [path] if key == "compare" else path}))
    before = sorted(tmp_path.rglob("*"))
    for name, arguments in calls:
        with pytest.raises(YeeflowError, match="outside-root"):
            define(name).call(arguments)
    assert sorted(tmp_path.rglob("*")) == before


def test_every_argument_that_takes_a_path_is_known_to_the_root():
    for name in TOOLS:
        for key, schema in define(name).input_schema()["properties"].items():
            if '"format": "path"' in json.dumps(schema):
                assert key == "spec" or PATH_ARGUMENT.fullmatch(key), (name, key)


def test_http_is_refused_without_a_root():
    done = printed("--transport", "streamable-http")
    assert done.returncode and "--root" in done.stderr


def test_every_clients_settings_start_the_server():
    servers = []
    for client in CLIENTS:
        settings = (tomllib.loads if client == "codex" else json.loads)(client_config(client, []))
        (group,) = settings.values()
        servers.append({key: group["yeeflow"][key] for key in ("command", "args")})
    assert all(server == servers[0] for server in servers)
    assert printed("--print-config", "cursor").stdout == client_config("cursor", [])

    async def session():
        started = mcp.StdioServerParameters(**servers[0], env=dict(os.environ))
        async with mcp.Client(started) as client:
            return await client.list_tools()

    assert [tool.name for tool in anyio.run(session).tools] == list(TOOLS)


def test_the_skills_are_printed():
    assert printed("--print-skill").stdout == skill_text(WORKING_SKILL)
    assert printed("--print-import-skill").stdout == skill_text(IMPORT_SKILL)


@pytest.mark.parametrize("skill", [WORKING_SKILL, IMPORT_SKILL])
def test_the_scenes_in_the_skills_are_valid(skill):
    scenes = [part.partition("```")[0] for part in skill_text(skill).split("```json")[1:]]
    assert scenes and all(define("validate_spec").call({"spec": each}).ok for each in scenes)
