import io
import json

import pytest

from tests.flows.jobs import SLAB, new_slab
from yeeflow.cli import main


@pytest.fixture
def yeeflow(capsys):
    def command(*arguments):
        return main([*map(str, arguments)]), *capsys.readouterr()

    return command


def test_validate_and_estimate(yeeflow):
    assert yeeflow("validate", SLAB) == (0, "The spec is ready to run.\n", "")
    assert "1 x 1 x 200" in yeeflow("estimate", SLAB)[1]
    assert json.loads(yeeflow("estimate", SLAB, "--json")[1])["num_cells"] == 200


def test_run_prints_the_spectrum_and_the_others_find_it(yeeflow, tmp_path):
    code, out, _ = yeeflow("run", SLAB, "-o", tmp_path)
    rows = [line.split() for line in out.splitlines() if line.split()[:1] == ["200"]]
    reflected, transmitted = (float(row[-1]) for row in rows)
    assert code == 0 and transmitted - reflected == pytest.approx(1, abs=1e-3)  # it is lossless
    assert "flux / launched" in yeeflow("summary", tmp_path)[1]
    run = json.loads(yeeflow("run", SLAB, "-o", tmp_path, "--json")[1])
    assert (run["status"], run["reused"]) == ("completed", True)
    assert yeeflow("runs")[1].startswith(run["run_id"])
    assert json.loads(yeeflow("runs", run["run_id"], "--wait", "--json")[1])["run"] == run["run"]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["validate", "missing.txt"], "spec-unreadable"),
        (["estimate", "{oops"], "spec-not-json"),
        (["run", json.dumps(new_slab() | {"sources": []})], "no-sources"),
        (["run", SLAB, "-o", SLAB], "invalid-argument"),
        (["run"], "invalid-argument"),
        (["summary", "nowhere"], "result-unreadable"),
        (["runs", "--cancel"], "invalid-argument"),
        (["runs", "--limit", "-1"], "invalid-argument"),
        (["ui", "--port", "99999"], "invalid-argument"),
        (["dance"], "invalid-argument"),
    ],
)
def test_bad_input_exits_with_1_and_a_code(yeeflow, arguments, code):
    status, out, err = yeeflow(*arguments)
    assert status == 1 and f"[{code}]" in out + err and "fix: " in out + err
    status, out, _ = yeeflow(*arguments, "--json")
    assert status == 1 and json.loads(out)["ok"] is False and f'"{code}"' in out


def test_a_users_text_cannot_steer_the_terminal(yeeflow):
    assert "\x1b" not in "".join(yeeflow("validate", "\x1b[2J.json")[1:])


def test_a_terminal_without_unicode_gets_escapes(monkeypatch):
    monkeypatch.setattr("sys.stdout", terminal := io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["validate", "µ.json"]) == 1
    terminal.flush()
    assert rb"\xb5.json" in terminal.buffer.getvalue()
