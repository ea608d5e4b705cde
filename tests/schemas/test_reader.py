"""Specs as editors save them, faults of JSON, limits and the canonical text."""

import json
import pickle

import pytest

from tests.schemas.specs import OPEN, dipole, edited
from yeeflow.schemas import limits
from yeeflow.schemas.canonical import canonical_text, digest, execution_text, for_execution
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.spec import load_simulation, load_solved

NAMED = edited(OPEN, {"structures.0.name": "résonateur {"})
TEXT = json.dumps(NAMED, indent=2, ensure_ascii=False)


def refusal(spec):
    with pytest.raises(YeeflowError) as caught:
        load_simulation(spec)
    assert caught.value.issue.id == "spec-rejected"
    return caught.value.issues[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_editors_files_read_like_clean_ones(tmp_path, encoding):
    path = tmp_path / "ma spéc 1.JSON"
    path.write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert digest(load_simulation(str(path))) == digest(load_simulation(NAMED))


def test_text_with_a_byte_order_mark():
    assert load_simulation("\ufeff" + TEXT) == load_simulation(NAMED)


@pytest.mark.parametrize(
    ("text", "cause", "line", "column"),
    [
        ('{\n  // mesh\n  "a": 1}', "comments", 2, 3),
        ('{"a": [1,\n 2,]}', "trailing comma", 2, 4),
        ('{"b": {"a": "\\"a\\": }"},\n "a": 1, "c": {"a": 2},\n  "\\u0061": 3}', "Repeated", 3, 3),
    ],
)
def test_json_faults_name_their_cause_and_place(text, cause, line, column):
    found = refusal(text)
    assert (found.id, found.detail) == ("spec-not-json", {"line": line, "column": column})
    assert cause in found.message


def test_what_is_not_a_spec(tmp_path):
    (tmp_path / "folder.json").mkdir()
    assert refusal(tmp_path / "folder.json").id == "spec-unreadable"
    assert refusal("no\0such.json").id == "spec-unreadable"
    assert refusal("x" * 5000 + ".json").id == "spec-unreadable"
    assert {refusal(spec).id for spec in ("", "[1]", "spec.yaml", None, 5)} == {"spec-not-json"}


def test_limits(tmp_path):
    path = tmp_path / "huge.json"
    with path.open("wb") as stream:
        stream.truncate(limits.MAX_SPEC_BYTES + 1)
    too_large = [
        path,
        json.dumps(dict.fromkeys(range(limits.MAX_OBJECT_KEYS + 1))),
        '{"a":' + "[" * 100_000 + "]" * 100_000 + "}",
        '{"a":[' + "{}," * limits.MAX_JSON_OBJECTS + "{}]}",
        '{"a":' + "9" * 10_000 + "}",
        OPEN | {"sources": [dipole(1, 1, 1)] * (limits.MAX_SOURCES + 1)},
    ]
    assert {refusal(spec).id for spec in too_large} == {"spec-too-large"}


def test_many_faults_give_a_short_report():
    with pytest.raises(YeeflowError) as caught:
        load_simulation(OPEN | {"sources": [dipole(1, 1, "1")] * 500})
    assert len(caught.value.issues) == limits.MAX_LISTED_ISSUES
    assert caught.value.issues[-1].detail == {"omitted": 500 - limits.MAX_LISTED_ISSUES}


def test_errors_cross_a_pipe_whole():
    with pytest.raises(YeeflowError) as caught:
        load_simulation(OPEN | {"size_um": 1})
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.issue, copy.issues) == (caught.value.issue, caught.value.issues)


def test_floats_are_spelled_as_the_format_says():
    values = [1e-5, 1e-6, 4, 1.934e14, 1e16]
    text = canonical_text(load_simulation(edited(OPEN, {"monitors.0.freqs_hz": values})))
    assert "[0.00001,1e-6,4.0,193400000000000.0,1e+16]" in "".join(text.split())


def test_optional_keys_are_written_only_if_given():
    plain = json.loads(canonical_text(load_simulation(OPEN)))
    assert not {"placement", "subpixel", "subpixel_method", "pml_m", "symmetry"} & set(plain)
    given = json.loads(canonical_text(load_simulation(OPEN | {"placement": "snap", "pml_m": 3})))
    assert given == plain | {"placement": "snap", "pml_m": 3.0}


@pytest.mark.parametrize(
    ("edits", "effective"),
    [
        ({}, 1e-4),
        ({"run.dft_shutoff": 0}, 0),
        ({"run.dft_shutoff": 1e-3}, 1e-3),
        ({"run.shutoff": 0}, None),
        ({"monitors": []}, None),
    ],
)
def test_sim_json_means_the_same_when_run_again(edits, effective):
    sim = load_simulation(edited(OPEN, edits))
    again = load_simulation(execution_text(sim))
    assert for_execution(sim).run.dft_shutoff == for_execution(again).run.dft_shutoff == effective
    assert execution_text(again) == execution_text(sim)


def test_the_place_of_a_fault_counts_characters():
    assert refusal('{"éé": 1, "éé": 2}').detail == {"line": 1, "column": 11}


def test_faults_in_a_long_list_keep_their_places_and_end_the_reading():
    sources = [dipole(1, 1, 1)] * 700 + [dipole(1, 1, "1")] * 100_000
    with pytest.raises(YeeflowError) as caught:
        load_simulation(OPEN | {"sources": sources})
    assert caught.value.issues[0].path == "sources[700].center_um[2]"
    assert caught.value.issues[-1].detail["omitted"] < 500


def test_thousands_of_unknown_keys_hide_no_known_one():
    with pytest.raises(YeeflowError) as caught:
        load_simulation({f"k{i}": 0 for i in range(5000)} | OPEN)
    assert {found.id for found in caught.value.issues} == {"spec-unknown-field"}


def test_a_solved_text_may_outgrow_the_limits_of_a_spec(monkeypatch):
    text = execution_text(load_simulation(OPEN)).encode()
    monkeypatch.setattr(limits, "MAX_SPEC_BYTES", len(json.dumps(OPEN)))
    assert refusal(text).id == "spec-too-large"
    assert load_solved(text).size_um == load_simulation(json.dumps(OPEN)).size_um
