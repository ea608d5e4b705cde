"""S-matrices and their studies, through the engine."""

import json

import numpy as np
import pytest
import skrf

import yeeflow as yf
from tests.photonics.devices import FREQS_HZ, guide, in_oxide
from yeeflow import agent_tools
from yeeflow.cli import main


def stepped_guide():
    """Its frequencies are in no order, and it has no source."""
    document = in_oxide([3.2, 2.4, 0], 0.04, [guide((-1, 1.6), 1.2), guide((1.6, 9), 1.2, 0.6)])
    modes = [{"polarization": family, "mode_index": 0} for family in ("TE", "TM")]
    window = {"center_um": [1.2, 0.02], "size_um": [1.4, 0.04], "dl_um": 0.04, "modes": modes}
    document["monitors"] = [
        {
            "type": "field_dft",
            "name": name,
            "center_um": [x_um, 1.2, 0.02],
            "size_um": [0, 2.4, 0.04],
            "fields": ["Ey", "Ez", "Hy", "Hz"],
            "freqs_hz": [FREQS_HZ[i] for i in (3, 0, 5, 1)],
            "mode_port": window | {"out_direction": outward},
        }
        for name, x_um, outward in (("narrow", 0.81, "-"), ("wide", 2.41, "+"))
    ]
    return document


def test_the_touchstone_file_holds_the_matrix_in_its_own_convention(tmp_path, capsys):
    s = yf.smatrix(stepped_guide(), output_dir=tmp_path / "all")
    written = skrf.Network(s.touchstone_path)
    assert written.port_names == ["narrow:TE0", "narrow:TM0", "wide:TE0", "wide:TM0"]
    assert written.f == pytest.approx(sorted(FREQS_HZ[i] for i in (3, 0, 5, 1)))
    assert np.abs(written.s - s.values.conj()).max() < 1e-12
    assert (written.group_delay[:, 2, 0].real > 0).all()
    assert s.physically_admissible
    assert agent_tools.check_touchstone(s.touchstone_path).physically_admissible

    arguments = ["smatrix", json.dumps(stepped_guide()), "--json", "--ports", "wide:TM0", "-o"]
    assert main([*arguments, str(tmp_path / "one")]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["driven"], len(answer["runs"])) == (["wide:TM0"], 1)
    passed = max(answer["entries"], key=lambda entry: entry["power"])
    # Only the whole matrix is rid of the layers' echoes.
    assert passed["power"] == pytest.approx(abs(s.values[2, 1, 3]) ** 2, abs=1e-4)

    assert main([*arguments, str(tmp_path / "all")]) == 1
    assert json.loads(capsys.readouterr().out)["error"]["id"] == "output-dir-in-use"


def test_a_study_solves_the_ports_of_a_simulation_again_on_each_mesh(tmp_path):
    document = stepped_guide()
    document["structures"] = [guide((-1, 9), 1.2)]
    metric = {"kind": "s_parameter", "port_in": "narrow:TM0", "port_out": "wide:TM0"}
    metric |= {"quantity": "phase", "freq_hz": FREQS_HZ[3]}
    phase = yf.converge(document, metric, atol=0.02, output_dir=tmp_path)
    # The slab's own equation gives its n_eff, with a root between the two indices.
    k = 2e-6 * np.pi * FREQS_HZ[3] / 299792458
    n = np.linspace(1.45, 2.82, 100_001)
    inside, outside = np.sqrt(8 - n**2), np.sqrt(n**2 - 1.444**2)
    n_eff = np.interp(0, np.arctan2(outside, inside) - 0.2 * k * inside, n)
    assert phase.converged
    assert abs(np.angle(np.exp(1j * (phase.value - k * n_eff * 1.6)))) <= phase.uncertainty


def test_an_unknown_port_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(yf.YeeflowError, match="wide:TE0"):
        agent_tools.run_smatrix(stepped_guide(), ["wid"], str(tmp_path / "new"))
    with pytest.raises(yf.YeeflowError, match="does not name ports"):
        yf.smatrix(stepped_guide(), 3, tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_the_modes_command_prints_a_table(capsys):
    assert main(["modes", json.dumps(stepped_guide())]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[2:4]] == ["TM0", "TE0"]
