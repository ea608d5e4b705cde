"""Whichever file is lost, cut short or another run's, a reader refuses or is still right."""

import shutil

import pytest

import yeeflow as yf
from tests.results.stored import TRANSMITTANCE, sample
from yeeflow import agent_tools as tools
from yeeflow.results.publication import set_scene


def numbers(folder):
    result = yf.open_result(folder)
    return result.origin_um, result["T"].flux.values.tolist()


def spectrum(folder):
    return tools.get_spectrum("T", folder).value


def measured(folder):
    return tools.measure(TRANSMITTANCE, folder).value


def answer(read, folder):
    """None for a refusal."""
    try:
        return read(folder)
    except yf.YeeflowError as error:
        assert error.issue.id == "result-unreadable" and error.issue.fix
        return None


def delete(path, _other):
    path.unlink()


def cut(path, _other):
    path.write_bytes(path.read_bytes()[:-4])


def swap(path, other):
    shutil.copyfile(other / path.name, path)


def two_points(tmp_path):
    """Films of two thicknesses, whose arrays have the same shapes."""
    return sorted(sample("sweep-1", tmp_path).glob("points/*"))[::4]


def as_bin(folder):
    tools.export_result("bin", folder, output_dir=folder.with_suffix(".bin"))
    return folder.with_suffix(".bin")


@pytest.mark.parametrize("damage", [delete, cut, swap])
@pytest.mark.parametrize("name", ["manifest.json", "scene.json", "data.h5", "T.bin"])
def test_no_number_comes_from_a_damaged_result(tmp_path, name, damage):
    folders = two_points(tmp_path)
    folder, other = map(as_bin, folders) if name == "T.bin" else folders
    damage(folder / name, other)
    assert [answer(read, folder) for read in (numbers, spectrum, measured)] == [None] * 3


@pytest.mark.parametrize("damage", [delete, cut, swap])
def test_only_what_needs_sim_json_is_refused_without_it(tmp_path, damage):
    folder, other = two_points(tmp_path)
    right = numbers(folder), spectrum(folder), None
    damage(folder / "sim.json", other)
    assert tuple(answer(read, folder) for read in (numbers, spectrum, measured)) == right


def test_a_flux_that_cannot_be_scaled_has_no_launched_power_to_divide_by(tmp_path):
    folder = sample("bin-1", tmp_path)
    (folder / "sim.json").unlink()
    assert list(yf.open_result(folder)["T"]) == ["flux"]


def test_an_export_keeps_the_scenes_coordinates(tmp_path):
    folder, _ = two_points(tmp_path)
    assert yf.open_result(as_bin(folder)).origin_um == numbers(folder)[0] != (0, 0, 0)


def test_a_scene_json_may_be_saved_with_other_line_ends(tmp_path):
    folder, _ = two_points(tmp_path)
    right, path = numbers(folder), folder / "scene.json"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert numbers(folder) == right


def test_a_simulations_result_minds_only_the_scene_json_of_a_run(tmp_path):
    folder, other = two_points(tmp_path)
    set_scene(folder, None)
    assert not (folder / "scene.json").exists()
    (folder / "scene.json").write_text('{"band": "1 um"}')
    set_scene(folder, None)
    assert numbers(folder)[0] == (0, 0, 0) and (folder / "scene.json").exists()
    swap(folder / "scene.json", other)
    assert answer(numbers, folder) is None
