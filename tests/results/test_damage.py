"""Every tool that reads a damaged folder says `result-unreadable`."""

import json
import random
from functools import partial

import h5py
import numpy as np
import pytest

import yeeflow as yf
from tests.results.stored import TRANSMITTANCE, sample
from tests.schemas.mutations import ROUNDS, mutated
from yeeflow import agent_tools as tools
from yeeflow.cli import main
from yeeflow.schemas.issues import YeeflowError


def export(folder, format="csv"):
    target = folder.with_name(f"export-{len([*folder.parent.iterdir()])}")
    return tools.export_result(format, folder, output_dir=target)


def plot(folder):
    return tools.plot_result(folder, output_path=folder.with_name("plot.png"))


def spectrum(folder):
    return tools.get_spectrum("T", folder)


def statistics(folder):
    return tools.field_stats("line", result_dir=folder)


measure = partial(tools.measure, TRANSMITTANCE)
predict = partial(tools.predict_sweep, at={"thickness": 240}, freq_hz=2e14)
OF_DATA = [spectrum, measure, plot, export, partial(export, format="bin")]
OF_RESULT = [*OF_DATA, statistics, yf.open_result, tools.open_result, tools.describe_result]
OF_RESULT += [tools.list_monitors, tools.result_summary]
READERS = {
    "hdf5-1/manifest.json": [*OF_RESULT, tools.convergence_report],
    "hdf5-1/data.h5": OF_RESULT,
    "bin-1/manifest.json": OF_RESULT,
    "bin-1/T.bin": OF_DATA,  # the wire format has result_summary list this as a `read-error`
    "study-1/scene.json": OF_RESULT,
    "study-1/convergence.json": [measure, plot],
    "sweep-1/sweep.json": [yf.open_sweep, predict, plot],
    "smatrix-1/smatrix.json": [plot, export],
}


def damaged_copy(place, tmp_path):
    name, file = place.split("/")
    folder = sample(name, tmp_path)
    return folder, folder / file


def refusals(readers, folder):
    found = []
    for read in readers:
        with pytest.raises(YeeflowError) as caught:
            read(folder)
        found.append(caught.value.issue)
    assert {each.id for each in found} == {"result-unreadable"}
    return found


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def overwrite(path):
    path.write_text("[]")


def move_outside(path):
    path.symlink_to(path.rename(path.parent.with_name("outside")))


@pytest.mark.parametrize("damage", [halve, overwrite, move_outside])
@pytest.mark.parametrize("place", READERS)
def test_a_damaged_file(tmp_path, place, damage):
    folder, file = damaged_copy(place, tmp_path)
    damage(file)
    refusals(READERS[place], folder)


@pytest.mark.parametrize("place", [p for p in READERS if "convergence" not in p])
def test_a_missing_file(tmp_path, place):
    folder, file = damaged_copy(place, tmp_path)
    file.unlink()
    refusals(READERS[place], folder)


@pytest.mark.parametrize("place", [p for p in READERS if p.endswith(".json")])
def test_a_newer_format(tmp_path, place):
    folder, file = damaged_copy(place, tmp_path)
    stored = json.loads(file.read_bytes())
    newer = {"manifest_version": "2"} if place.startswith("bin") else {"format_version": 2}
    assert newer.keys() <= stored.keys()
    file.write_text(json.dumps(newer))
    assert {each.fix for each in refusals(READERS[place], folder)} == {"Upgrade yeeflow."}


def test_newer_modes_and_scenes(tmp_path):
    saved = sample("modes-1", tmp_path) / "modes.npz"
    np.savez(saved, format_version=2)
    assert refusals([plot], saved)[0].fix == "Upgrade yeeflow."
    (found,) = tools.validate_spec({"format_version": 2, "new_key": 1}).issues
    assert (found.path, found.fix) == ("format_version", "Upgrade yeeflow.")


def test_arrays_that_are_not_the_manifests(tmp_path):
    other = sample("study-1", tmp_path) / "data.h5"
    layout = h5py.VirtualLayout((2,), float)
    layout[:] = h5py.VirtualSource(other, "T/flux", (2,))
    for number, replace in enumerate(
        [
            lambda group: group.create_dataset("flux", data=np.ones(7)),
            lambda group: group.create_dataset("flux", data=[b"a", b"b"]),
            lambda group: group.create_dataset("flux", data=np.ones(2, complex)),
            lambda group: group.create_group("flux"),
            lambda group: group.create_dataset("flux", (2,), float, external=[(other, 0, 16)]),
            lambda group: group.create_virtual_dataset("flux", layout),
            lambda group: group.update(flux=h5py.ExternalLink(other, "T/flux")),
        ]
    ):
        folder = sample("study-1", tmp_path / str(number))
        with h5py.File(folder / "data.h5", "r+") as file:
            del file["T/flux"]
            replace(file["T"])
        refusals([yf.open_result], folder)


def test_an_edited_scene_is_not_measured_as_the_result(tmp_path):
    folder, file = damaged_copy("study-1/scene.json", tmp_path)
    file.write_text(file.read_text().replace("250 nm", "300 nm"))
    assert "changed" in refusals([measure], folder)[0].message


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("place", [p for p in READERS if p.endswith(".json")])
def test_mutated_files_draw_only_coded_errors(tmp_path, place, capsys):
    folder, file = damaged_copy(place, tmp_path)
    rng, clean = random.Random(place), json.loads(file.read_bytes())
    for _ in range(ROUNDS // 20):
        file.write_text(json.dumps(mutated(clean, rng)))
        for read in READERS[place]:
            try:
                read(folder)
            except YeeflowError as error:
                assert error.issue.id != "internal-error"
        main(["summary", str(folder)])
        assert "internal-error" not in capsys.readouterr().err
