"""Requests, designs, answers and the emulator, with no solver."""

from pathlib import Path

import numpy as np
import pytest
from pydantic_core import to_json

from tests.convergence.specs import AT_200_THZ, slab, transmittance
from yeeflow import YeeflowError
from yeeflow.agent_tools import plot_result, predict_sweep
from yeeflow.photonics.scene.editing import template_document
from yeeflow.photonics.sweeps.answer import answer_of
from yeeflow.photonics.sweeps.folder import write_sweep
from yeeflow.photonics.sweeps.point import check_some_points
from yeeflow.photonics.sweeps.prediction import predict
from yeeflow.photonics.sweeps.record import Reading, Row, Sweep
from yeeflow.photonics.sweeps.request import checked_request
from yeeflow.schemas.issues import issue

RANGES = {"eps": {"from": 2, "to": 6}, "thickness": {"from": 0.2, "to": 0.45}}
SIZE = "structures[0].geometry.size_um[2]"


def film(eps, thickness):
    return float(transmittance(2e14, ((eps, thickness),))[0])


def table(function, vary, **design):
    request = checked_request(function, vary, AT_200_THZ, **design)
    rows = [
        Row(point=number, at=at, readings={"value": Reading(value=function(**at))})
        for number, at in enumerate(request.points)
    ]
    return request.empty_table().with_rows(rows)


def test_a_latin_hypercube_uses_each_level_once_and_reaches_the_ends():
    points = checked_request(film, RANGES, AT_200_THZ, "latin_hypercube", 9).points
    assert sorted(at["eps"] for at in points) == pytest.approx(np.linspace(2, 6, 9))
    assert sorted(at["thickness"] for at in points) == pytest.approx(np.linspace(0.2, 0.45, 9))


def test_a_scene_takes_parameters_and_paths_in_any_unit():
    vary = {
        "gap": ["0.15 um", 150, 250],
        "numerics.cells_per_wavelength": [9],
        "band.to": ["1700 nm"],
    }
    request = checked_request(template_document("coupler"), vary, AT_200_THZ)
    assert request.family.units == {
        "gap": "nm",
        "numerics.cells_per_wavelength": "",
        "band.to": "um",
    }
    assert [at["gap"] for at in request.points] == [150, 250]
    scene = request.family.at(request.points[1])
    assert scene.parameter("gap") == (250, "nm") and scene.document["band"]["to"] == "1.7 um"
    assert scene.numerics.cells_per_wavelength == 9


def test_a_path_changes_one_value_of_a_simulation():
    family = checked_request(slab(), {"monitors.T.position_um": [2.1]}, AT_200_THZ).family
    wanted = slab()
    wanted["monitors"][1]["position_um"] = 2.1
    assert family.at({"monitors.T.position_um": 2.1}) == type(family.subject).model_validate(wanted)


@pytest.mark.parametrize(
    ("vary", "keys", "words"),
    [
        ({SIZE: {"from": 0, "to": 1, "points": 10**15}}, {}, "the limit is 1,000"),
        ({SIZE: range(10**12)}, {}, "the limit is 1,000"),
        ({SIZE: [1] * 40, "run.courant": [0.5] * 40}, {}, "1,600 points"),
        ({SIZE: {"from": 0, "upto": 1}}, {}, "to: Field required"),
        ({SIZE: []}, {}, "cannot take"),
        ({SIZE: [float("nan")]}, {}, "nan"),
        ({SIZE: ["3 THz"]}, {}, "number in um"),
        ({"structures[4].medium.permittivity": [2]}, {}, "index below 1"),
        ({"structures[0].geometry": [2]}, {}, "several values"),
        ({"structures[0].medium.permitivity": [2]}, {}, "spec-unknown-field"),
        ({"gap": [2]}, {}, "gap is no key"),
        ({SIZE: [1, 2], "run.courant": [0.5]}, {"sampling": "zip"}, "one length"),
        ({SIZE: [1]}, {"points": 5}, "Latin"),
        ({SIZE: [1]}, {"goal": "best"}, "goal cannot"),
        ({SIZE: [1]}, {"metrics": {"=a": AT_200_THZ}}, "cannot be named"),
        ({SIZE: [1]}, {"metrics": {"error": AT_200_THZ}}, "two columns"),
        ({SIZE: [1]}, {"metrics": AT_200_THZ | {"terms": {"t": 1}}}, "unknown-monitor"),
    ],
)
def test_bad_requests_are_refused_before_any_solve(vary, keys, words, tmp_path):
    with pytest.raises(YeeflowError, match=words):
        request = checked_request(slab(), vary, **{"metrics": AT_200_THZ} | keys)
        check_some_points(request, tmp_path, "cpu")


def test_the_band_holds_fresh_points_and_is_not_idly_wide(tmp_path):
    sweep = table(film, RANGES, sampling="latin_hypercube", points=30)
    fresh = np.random.default_rng(1).uniform([2, 0.2], [6, 0.45], (200, 2)).tolist()
    answer = predict(sweep, [dict(zip(RANGES, at, strict=True)) for at in fresh], goal=0.8)
    misses = np.array([abs(each.value - film(**each.at)) for each in answer.predictions])
    bands = np.array([each.two_sigma for each in answer.predictions])
    assert (misses <= bands).mean() >= 0.9 and answer.coverage >= 0.9
    assert np.median(bands) < 0.025  # a twentieth of the metric's range
    assert abs(film(**answer.best.at) - 0.8) <= answer.best.two_sigma
    write_sweep(tmp_path, sweep)
    assert "emulator" in plot_result(tmp_path, output_path=tmp_path / "map.png").description


@pytest.mark.parametrize(
    ("design", "at", "words"),
    [
        ({}, {"eps": 6.01, "thickness": 0.3}, "outside-sweep"),
        ({}, {"eps": 3}, "must give eps, thickness"),
        ({}, {"eps": [3], "thickness": 0.3}, "at cannot take"),
        ({"sampling": "zip"}, {"eps": 3, "thickness": 0.3}, "change in step"),
        ({"sampling": "latin_hypercube", "points": 3}, {"eps": 3, "thickness": 0.3}, "needs 5"),
    ],
)
def test_it_does_not_predict_what_the_sweep_cannot_tell(design, at, words):
    with pytest.raises(YeeflowError, match=words):
        predict(table(film, RANGES, **design), [at])


def test_a_target_out_of_reach_is_said_to_be():
    sweep = table(lambda x: 2.0 * x, {"x": {"from": 0, "to": 1}})
    answer = predict(sweep, goal=3)
    assert answer.best.at == {"x": 1} and "does not seem to reach" in answer.interpretation


def test_answers_stay_small_whatever_the_table(tmp_path):
    names = {f"{'p' * 118}{n:02}": "um" for n in range(12)}
    metrics = {f"{'m' * 38}{n:02}": {} for n in range(20)}
    readings = dict.fromkeys(metrics, Reading(value=np.linspace(1, 2, 8).tolist()))
    error = issue("spec-rejected", "long " * 1000, "long " * 1000)
    rows = [
        Row(
            point=n,
            at=dict.fromkeys(names, n / 7),
            readings=dict.fromkeys(metrics, Reading(value=1)) if n % 2 else {},
            error=error,
        )
        for n in range(1000)
    ]
    sweep = Sweep(subject="", variables=names, metrics=metrics).with_rows(rows)
    assert len(to_json(answer_of(sweep, "max", "", [Path("a"), Path("b")]))) < 16_000
    sweep = sweep.with_rows(row.model_copy(update={"readings": readings}) for row in rows)
    assert len(to_json(answer_of(sweep, None, "", [Path("a"), Path("b")]))) < 16_000
    write_sweep(tmp_path, table(lambda x: x * x, {"x": {"from": 0, "to": 1}}))
    answer = predict_sweep(tmp_path, [{"x": n / 1000} for n in range(1000)])
    assert len(to_json(answer)) < 16_000 and len(answer.files) == 1
