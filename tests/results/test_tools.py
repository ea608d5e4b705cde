"""The tools that read results: their numbers, issues and size."""

from pathlib import Path

import numpy as np
import pytest

from benchmarks.studies.in_process import solved
from tests.photonics.scene.building import guide, scene
from tests.results.recordings import FREQS, WATTS, counting, recording, spec, text, written
from yeeflow.agent_tools import results as tools
from yeeflow.agent_tools import selection
from yeeflow.photonics.layout import lay_out, runnable
from yeeflow.results.recording import FluxData, PhasorData, TimeData
from yeeflow.results.write import write_bin_result, write_result
from yeeflow.schemas.issues import YeeflowError

CAPPED = {"stop_reason": "step_cap", "shut_off": False}
OUR_BIN = {"write": write_bin_result, "run": {"rang_down": True}}


@pytest.fixture(autouse=True)
def fresh_session(monkeypatch, tmp_path_factory):
    monkeypatch.setattr(selection, "_selected", None)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


def ids(folder):
    return [found.id for found in tools.result_summary(folder).issues]


def test_selection(tmp_path):
    with pytest.raises(YeeflowError, match="no-result-loaded"):
        tools.list_monitors()
    tools.open_result(written(tmp_path / "a"))
    with pytest.raises(YeeflowError, match="result-unreadable"):
        tools.open_result(tmp_path)
    tools.result_summary(written(tmp_path / "b"))
    assert tools.describe_result().output_dir == str(tmp_path / "a")
    kinds = [(m.kind, m.derived) for m in tools.list_monitors().monitors]
    assert kinds == [
        ("timeseries", []),
        ("plane", []),
        ("plane", ["E", "intensity"]),
        ("spectrum", []),
    ]


def test_a_lone_run_is_said_to_have_no_evidence(tmp_path):
    summary = tools.result_summary(written(tmp_path))
    assert (summary.issues, summary.geometry_status) == ([], "matched")
    assert "no convergence evidence" in summary.interpretation
    (tmp_path / "convergence.json").write_text("{}")
    assert tools.result_summary(tmp_path).convergence.found


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"run": CAPPED | {"rang_down": False}}, ["step-cap-reached"]),
        ({"run": CAPPED | {"rang_down": True}}, []),
        ({"run": CAPPED, "write": write_bin_result}, ["step-cap-reached"]),
        ({"run": {"aborted": True, "abort_reason": "divergence"}}, ["run-aborted"]),
        ({"T": FluxData(-WATTS * 1.0011, WATTS, None)}, ["flux-above-unity"]),
        ({"T": FluxData(WATTS * 1.0009, WATTS, None)}, []),
        ({"T": FluxData(WATTS * 1e30, None, None)}, []),
        (
            {"T": FluxData(WATTS * 1e30, None, None), "write": write_bin_result},
            ["flux-above-unity"],
        ),
        ({"T": FluxData(WATTS * 1e30, WATTS * 1e30, None), **OUR_BIN}, []),
        ({"T": FluxData(WATTS * 1.01, WATTS, None), **OUR_BIN}, ["flux-above-unity"]),
        ({"T": FluxData(WATTS * [1, np.inf, 1], None, None)}, ["non-finite"]),
        ({"T": FluxData(WATTS * 0, None, None)}, ["all-zero"]),
        ({"probe": TimeData(np.zeros(0, int), np.zeros((0, 2)))}, ["all-zero"]),
    ],
)
def test_result_issues(tmp_path, changes, expected):
    assert ids(written(tmp_path, **changes)) == expected


def test_a_cut_off_run_is_reported_even_with_the_stop_rules_off(tmp_path):
    sim_text = text(run={"n_steps": 10, "shutoff": 0})
    write_result(tmp_path, sim_text, recording(CAPPED | {"rang_down": False}))
    assert ids(tmp_path) == ["step-cap-reached"]


def test_each_value_stays_with_its_frequency(tmp_path):
    spectrum = tools.get_spectrum(
        "T", written(tmp_path, T=FluxData(WATTS * [1, np.nan, 1], None, None))
    )
    assert spectrum.freq_hz == sorted(FREQS, reverse=True)
    assert (spectrum.value, spectrum.unit) == ([WATTS[2], WATTS[0], None], "W")
    assert tools.get_spectrum("plane", tmp_path).value[0][1][0][2] == [70, 71, 72]


def test_field_stats(tmp_path):
    tools.open_result(written(tmp_path))
    stats = tools.field_stats("plane", "Ey", "imag", freq=1.91e14)
    assert (stats.freq_hz, stats.min, stats.max, stats.mean) == (1.9e14, 74, 90, 82)
    assert stats.peak_at_um == pytest.approx({"y": 0.45, "x": 0.5})
    assert stats.peak_sample_um == pytest.approx({"x": 0.5, "y": 0.55, "z": 0.3})
    intensity = tools.field_stats("plane", "intensity")
    assert intensity.max == pytest.approx(5 * (9**2 + 18**2 + 27**2))
    cut = tools.field_stats("snap", "Hz", axis="x", pos=0.22)
    assert (cut.plane_axes, cut.shape, cut.min, cut.max) == (["z", "y"], [7, 5], 3, 207)
    for arguments in (("T",), ("probe", "Ez"), ("plane", "H"), ("plane", "Ex", "norm")):
        with pytest.raises(YeeflowError, match="invalid-argument"):
            tools.field_stats(*arguments)
    with pytest.raises(YeeflowError, match="unknown-monitor"):
        tools.field_stats("Plane")


def test_a_plane_of_nan_gives_an_error_in_place_of_statistics(tmp_path):
    written(tmp_path, plane=PhasorData((1, 1, 3), counting(3, 3, 1, 3, 3) * np.nan))
    answer = tools.field_stats("plane", result_dir=tmp_path).model_dump()
    assert "error" in answer
    assert "max" not in answer


def test_answers_stay_small_and_lose_nothing(tmp_path):
    freqs = np.linspace(1.9e14, 2.1e14, 1000)
    watts = np.where(np.arange(1000) == 503, 1e-3, 1 / 3)
    _, _, plane, flux = ({**m, "freqs_hz": freqs.tolist()} for m in spec()["monitors"])
    fluxes = {f"T{i}": FluxData(watts, None, None) for i in range(120)}
    data = recording(plane=PhasorData((1, 1, 3), counting(1000, 3, 1, 3, 3) * 1j), **fluxes)
    write_result(tmp_path, text(monitors=[plane, *(flux | {"name": n} for n in fluxes)]), data)
    spectrum, fields = tools.get_spectrum("T7", tmp_path), tools.get_spectrum("plane", tmp_path)
    listing = tools.list_monitors(tmp_path)
    for answer in (spectrum, fields, listing, tools.open_result(tmp_path), tools.result_summary()):
        assert len(answer.model_dump_json()) < 20_000
        assert answer.files
    assert min(spectrum.value) == 1e-3  # a narrow dip survives the thinning
    assert np.load(spectrum.files[0])["value"].tolist() == watts[::-1].tolist()
    assert np.load(fields.files[0])["value"][-1, 0, 0, 0, 0] == 1j
    assert '"T119"' in Path(listing.files[0]).read_text(encoding="utf-8")


def test_a_long_probe_does_not_cost_the_other_monitors_their_frequencies(tmp_path):
    freqs = np.linspace(1.9e14, 2.1e14, 50).tolist()
    probe, _, _, flux = spec()["monitors"]
    data = recording(
        probe=TimeData(np.arange(5000), counting(5000, 2)), T=FluxData(np.ones(50), None, None)
    )
    write_result(tmp_path, text(monitors=[probe, flux | {"freqs_hz": freqs}]), data)
    long, short = tools.list_monitors(tmp_path).monitors
    assert (long.sample_steps, short.freqs_hz) == (None, freqs)


def test_a_scenes_ports_are_listed_in_its_own_coordinates(tmp_path):
    ports = [{"name": "in", "at": "bus.start"}, {"name": "out", "at": "bus.end"}]
    bus = guide({"straight": "1 um"}, start="[3, 0] um")
    layout = lay_out(scene(bus, ports=ports, numerics={"cells_per_wavelength": 6}))
    described = tools.describe_result(solved(runnable(layout), tmp_path, layout))
    assert [(p["name"], p["out_direction"]) for p in described.ports] == [("in", "-"), ("out", "+")]
    assert [p["position_um"] for p in described.ports] == pytest.approx([3, 4])
    assert [p["monitor_name"] for p in described.ports] == [m.name for m in described.monitors]
