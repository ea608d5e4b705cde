"""Untidy, oversized and damaged input, through a server in a process of its own."""

import io
import json
import os
import subprocess

import anyio
import mcp

from tests.flows.jobs import SLAB, script
from tests.results.recordings import written
from yeeflow.mcp_server import requests
from yeeflow.schemas.limits import MAX_ARGUMENT_VALUES, MAX_REQUEST_BYTES

TEXT = SLAB.read_text()


def test_a_client_gets_coded_answers_and_the_server_lives_on(tmp_path):
    saved = tmp_path / "mon résumé.json"
    saved.write_text(TEXT, encoding="utf-16", newline="\r\n")
    outside, leaky, cut = (written(tmp_path / name) for name in ("outside", "leaky", "cut"))
    manifest = (leaky / "manifest.json").read_text()
    (leaky / "manifest.json").write_text(manifest.replace("data.h5", f"../{outside.name}/data.h5"))
    (cut / "data.h5").write_bytes((cut / "data.h5").read_bytes()[:1000])
    many = [0] * (MAX_ARGUMENT_VALUES + 1)
    refused = [
        ("estimate", {"spec": TEXT.replace("\n", "\n// thin\n", 1)}, "no comments: line 2"),
        ("estimate", {"spec": json.loads('{"a":' + "[" * 220 + "]" * 220 + "}")}, "200 levels"),
        ("estimate", {"spec": " " * MAX_REQUEST_BYTES}, "[spec-too-large] The request"),
        ("edit_scene", {"edits": many}, "edits holds over"),
        ("run_convergence", {"spec": TEXT, "metric": json.dumps({"of": many})}, "metric holds"),
        ("edit_scene", {"edits": [{"op": "set", "target": "band", "valeu": 1}]}, "edits.0.valeu"),
        ("result_summary", {"result_dir": str(leaky)}, "result-unreadable"),
        ("result_summary", {"result_dir": str(cut)}, "result-unreadable"),
    ]

    async def session():
        server = mcp.StdioServerParameters(command=str(script("yeeflow-mcp")), env=dict(os.environ))
        async with mcp.Client(server, read_timeout_seconds=600) as client:
            failures = [await client.call_tool(tool, arguments) for tool, arguments, _ in refused]
            specs = (json.loads(TEXT), "\ufeff" + TEXT, str(saved))
            return failures, [await client.call_tool("validate_spec", {"spec": s}) for s in specs]

    failures, (clean, *untidy) = anyio.run(session)
    for failure, (tool, _, words) in zip(failures, refused, strict=True):
        assert failure.is_error and words in failure.content[0].text
        assert failure.content[0].text.startswith(f"Error executing tool {tool}: ")
    assert clean.structured_content["ok"] and untidy == [clean, clean]


def test_requests_that_no_client_library_would_write_are_answered_by_their_ids():
    hello = {"protocolVersion": "2025-03-26", "capabilities": {}}
    hello["clientInfo"] = {"name": "pipe", "version": "0"}
    lines = [json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})]
    specs = {
        "Repeated key": '{"id": 7, "id": 8}',
        "trailing comma": '{"a": [1,]}',
        "200 levels": '{"a":' + "[" * 10**5 + "]" * 10**5 + "}",
    }
    for words, spec in specs.items():  # the TypeScript client puts the id last
        params = f'{{"name": "validate_spec", "arguments": {{"spec": {spec}}}}}'
        lines.append(f'{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":"{words}"}}')
    text = "\r\n".join([*lines, "", "not JSON"])
    done = subprocess.run([script("yeeflow-mcp")], input=text, capture_output=True, text=True)
    replies = {reply["id"]: reply["result"] for reply in map(json.loads, done.stdout.splitlines())}
    assert done.returncode == 0 and replies.keys() == {0, *specs}
    for words in specs:
        assert replies[words]["isError"] and words in replies[words]["content"][0]["text"]


def test_a_line_past_the_limit_keeps_only_its_ends(monkeypatch):
    monkeypatch.setattr(requests, "MAX_REQUEST_BYTES", 10)
    monkeypatch.setattr(requests, "END_BYTES", 4)
    long, *short = requests.lines_of(io.BytesIO(b"<" + b"." * 99 + b"end>\nnext\nlast"))
    assert long.startswith(b"<") and long.endswith(b"end>\n") and 10 < len(long) < 20
    assert short == [b"next\n", b"last"]
