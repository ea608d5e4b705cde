"""Runs one block of the manual as a reader would, but on this process's warm engine."""

import contextlib
import io
import json
import re
import shlex
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from tests.mcp_server.test_server import call
from yeeflow import cli
from yeeflow.agent_tools import validate_spec
from yeeflow.photonics.metrics.loading import load_metric

_NUMBER_OR_GAP = re.compile(r"(\.\.\.|-?\d+\.\d+(?:e[-+]?\d+)?)")
_NUMBER = r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)"


def output_of(block, names):
    """`names` is the namespace that a page's Python shares."""
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        if block.language == "python":
            exec(compile(block.code, block.place, "exec"), names)
        elif block.language == "json":
            _use_json(json.loads(block.code))
        else:
            for line in _lines(block):
                status = _status_of(line)
                expected = re.search(r"#.*exits with (\d+)", line)
                assert status == (int(expected[1]) if expected else 0), (line, printed.getvalue())
    return printed.getvalue()


def check_syntax(block):
    if block.language == "python":
        compile(block.code, block.place, "exec")
    elif block.language == "json":
        json.loads(block.code)
    elif block.language == "sh":
        for arguments in filter(None, map(_yeeflow_arguments, _lines(block))):
            cli._parser(arguments[0]).parse_args(arguments)


def check_output(shown, printed):
    """`...` stands for anything, and a decimal may be off by 2 in its last digit."""
    pieces = _NUMBER_OR_GAP.split(" ".join(shown.split()))
    texts, marks = pieces[::2], pieces[1::2]
    patterns = [".*?" if mark == "..." else _NUMBER for mark in marks]
    pattern = " ?".join(
        re.escape(text.strip()) + " ?" + after
        for text, after in zip(texts, [*patterns, ""], strict=True)
    )
    found = re.fullmatch(pattern, " ".join(printed.split()))
    assert found, f"It printed:\n{printed}"
    numbers = [Decimal(mark) for mark in marks if mark != "..."]
    for number, actual in zip(numbers, found.groups(), strict=True):
        slack = Decimal(2).scaleb(number.as_tuple().exponent)
        assert Decimal(actual) == pytest.approx(number, abs=slack), f"It printed:\n{printed}"


def _use_json(value):
    if "arguments" in value:
        reply = call(value["name"], **value["arguments"])
        assert not reply.is_error, reply.content[0].text
        answer = reply.structured_content
        while answer.get("status") == "running":
            answer = call("run_status", run_id=answer["run_id"]).structured_content
        assert answer.get("ok", True) and answer.get("status", "completed") == "completed", answer
        print(json.dumps(answer, ensure_ascii=False))
    elif "kind" in value:
        load_metric(value)
    else:
        assert [found for found in validate_spec(value).issues if found.severity != "info"] == []


def _lines(block):
    return block.code.replace("\\\n", " ").splitlines()


def _yeeflow_arguments(line):
    words = shlex.split(line.removeprefix("uv run "), comments=True)
    return words[1:] if words[:1] == ["yeeflow"] else None


def _status_of(line):
    if arguments := _yeeflow_arguments(line):
        return 0 if arguments[0] == "ui" else cli.main(arguments)  # ui serves until Ctrl-C
    command = f'PATH={shlex.quote(str(Path(sys.executable).parent))}:"$PATH"; {line}'
    done = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, capture_output=True)
    print((done.stdout + done.stderr).decode(), end="")
    return done.returncode
