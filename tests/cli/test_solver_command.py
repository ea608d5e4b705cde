import json
import subprocess

import numpy as np

import yeeflow as yf
from tests.flows.jobs import new_slab, script


def solver(*arguments):
    done = subprocess.run([script("yeeflow-solver"), *arguments], capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]


def test_probes():
    code, [info] = solver("info")
    assert code == 0 and set(info) == {
        "version",
        "git_sha",
        "gpu",
        "gpu_platform",
        "cpu",
        "devices",
    }
    assert "flux" in solver("--capabilities")[1][0]["features"]


def test_a_bad_spec_exits_with_1(tmp_path):
    spec = tmp_path / "bad.json"
    spec.write_text(json.dumps(new_slab() | {"sources": []}))
    code, [verdict] = solver("validate", spec)
    assert code == 1 and not verdict["ok"] and "no-sources" in verdict["errors"][0]
    code, [event] = solver("run", spec, "--output", tmp_path / "out")
    assert (code, event["event"]) == (1, "error") and not (tmp_path / "out").exists()


def test_a_run_beside_its_own_sim_json_and_log_gives_the_flows_numbers(tmp_path):
    ours = yf.run(new_slab(), tmp_path / "flow")
    out = tmp_path / "bin"
    out.mkdir()
    (out / "sim.json").write_bytes((ours.folder / "sim.json").read_bytes())
    options = "--output", out, "--progress", "none", "--log-file", out / "my.log"
    code, events = solver("run", out / "sim.json", *options)
    assert code == 0 and [events[i]["event"] for i in (0, -2, -1)] == ["start", "progress", "done"]
    assert len((out / "my.log").read_text().splitlines()) == len(events)
    assert (out / "T.bin").stat().st_size == 4 * 7
    # The .bin files hold float32.
    np.testing.assert_allclose(yf.open_result(out)["T"].flux, ours["T"].flux, rtol=1e-6)
