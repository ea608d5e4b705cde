import contextlib
import json

import numpy as np
import pytest
import skrf

from tests.photonics.damage import damaged
from yeeflow.agent_tools import check_touchstone, self_test
from yeeflow.cli import main
from yeeflow.photonics.touchstone import check_network, write_touchstone
from yeeflow.photonics.touchstone.files import read_touchstone
from yeeflow.schemas.issues import YeeflowError

F = np.linspace(190e12, 196e12, 61)
LINE = np.exp(2j * np.pi * F * 2e-13)
ROWS = "1 .1 0 .8 0 0 .2 .3 0\n2 .1 0 0 -.8 0 .2 .3 0\n"
S = [[[0.1, 0.2j], [0.8, 0.3]], [[0.1, 0.2j], [-0.8j, 0.3]]]
V2 = "[Version] 2.0\n# GHz S RI R 50\n[Number of Ports] 2\n[Two-Port Data Order] {}\n"
V2 += "[Number of Frequencies] 2\n{}[Network Data]\n{}[End]\n"
SAME = {
    "plain": "# GHz S RI R 50\n" + ROWS,
    "options in any order": "! note\r\n#  r 50 ri\tghz\r\n" + ROWS.replace("\n", " ! x\r\n"),
    "no options": "1 .1 0 .8 0 .2 90 .3 0\n2 .1 0 .8 -90 .2 90 .3 0",
    "falling": "# GHz S RI R 50\n" + "\n".join(ROWS.splitlines()[::-1]),
    "noise": "# GHz S RI R 50\n" + ROWS + "1 .7 .64 69 .38\n2 2.7 .46 -33 .40\n",
    "terahertz": "# THz S RI R 50\n" + ROWS.replace("1 .1", "1e-3 .1").replace("2 .1", "2e-3 .1"),
    "version 2": V2.format("21_12", "[Begin Information]\nx\n[End Information]\n", ROWS),
    "rows first": V2.format("12_21", "", "1 .1 0 0 .2 .8 0 .3 0\n2 .1 0 0 .2 0 -.8 .3 0\n"),
}


def saved(folder, text, name="a.s2p"):
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder / name


def through(s21):
    s = np.zeros((len(s21), 2, 2), complex)
    s[:, 0, 1] = s[:, 1, 0] = s21
    return s


def test_each_law_rejects_its_violator():
    report = self_test()
    assert report.ok and len(report.laws) == 5


def test_the_worst_value_comes_with_its_frequency_and_place():
    s = through(0.5 * LINE)
    s[7, 1, 1] = -1.5
    laws = {law.name: law for law in check_network(F, s, port_names=["a", "b"]).laws}
    assert laws["passivity"].worst_value == pytest.approx(np.linalg.norm(s[7], 2))
    energy, resistance = laws["energy_conservation"], laws["positive_real_z0"]
    assert (energy.worst_value, energy.worst_freq_hz) == (pytest.approx(2.5), F[7])
    assert (resistance.worst_value, resistance.where) == (pytest.approx(-10), "port b")
    assert laws["group_delay_nonneg"].worst_value == pytest.approx(2e-13, abs=1e-20)


def test_passive_resonators_pass_however_they_are_sampled():
    rng = np.random.default_rng(1)
    for _ in range(500):
        span = 10 ** rng.uniform(-2, 2)
        f = np.linspace(0, span, rng.choice([11, 51, 401])) + rng.uniform(-1, 0) * span
        s21 = np.exp(1j * f * rng.uniform(0, 2) / span) * rng.uniform(0.2, 1)
        for centre in rng.normal(0, span / 3, rng.integers(1, 4)):
            s21 *= 1 - rng.uniform(0, 2) / (1 - 1j * (f - centre))
        report = check_network(2e14 + 1e10 * f, through(s21))
        # Under two samples a linewidth, a delay of 2π can alias to an advance.
        assert report.physically_admissible or f[1] - f[0] > 1


@pytest.mark.parametrize(
    "s21",
    [
        LINE.conj(),
        LINE.conj() * np.linspace(0.5, 0.4, 61),
        LINE.conj() * (1 - 0.9 / (1 - 1j * (F - 193e12) / 1e11)),
        np.where(F < 194e12, LINE, LINE[40] ** 2 / LINE),
        np.exp(-2j * np.pi * F * 1e-15),
    ],
)
def test_an_early_answer_fails(s21):
    assert check_network(F, through(s21)).failed_laws == ["group_delay_nonneg"]


def test_a_file_has_touchstones_phase_and_the_ports_names(tmp_path):
    rng = np.random.default_rng(2)
    s = rng.normal(size=(61, 5, 5)) + 1j * rng.normal(size=(61, 5, 5))
    names = ["in TE0", "ö\n# Hz", "c", "d", "e"]
    path = write_touchstone(tmp_path / "gap0.2", F[::-1], s, names, "Port impedance\nGamma")
    network = skrf.Network(path)
    assert path.name == "gap0.2.s5p" and network.port_names[:2] == ["in TE0", "ö # Hz"]
    assert (network.f == F).all() and (network.s == s[::-1].conj()).all()


def test_unknown_entries_and_the_tolerance_survive_the_file(tmp_path):
    s = through(1.005 * LINE)
    s[:, :, 1] = np.nan
    path = write_touchstone(tmp_path / "half", F, s, "ab", tolerance=0.01)
    report = check_touchstone(path)
    assert report.physically_admissible and "cannot test reciprocity" in report.interpretation
    assert check_touchstone(path, 1e-3).failed_laws == ["passivity", "energy_conservation"]


@pytest.mark.parametrize("form", SAME)
def test_a_file_reads_alike_in_every_form(tmp_path, form):
    network, _ = read_touchstone(saved(tmp_path, SAME[form], "A.S2P"))
    assert network.freqs_hz == pytest.approx([1e9, 2e9]) and network.s == pytest.approx(np.array(S))


def test_triangles_and_other_parameters(tmp_path):
    rows = "1 .1 0 .8 0 .3 0\n2 .1 0 .8 0 .3 0\n"
    for half in ("Lower", "Upper"):
        text = V2.format("21_12", f"[Matrix Format] {half}\n", rows)
        assert read_touchstone(saved(tmp_path, text, "a.ts"))[0].s[1].tolist() == [
            [0.1, 0.8],
            [0.8, 0.3],
        ]
    for text in ("# Z RI R 75\n1 2 0", "# Y RI R 75\n1 0.5 0"):  # both are 150 Ω
        assert check_touchstone(saved(tmp_path, text, "a.s1p")).laws[
            3
        ].worst_value == pytest.approx(150)


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        (SAME["plain"], "a.txt", ".sNp"),
        (SAME["plain"], "a.s1p", "ports"),
        (SAME["plain"], "a.s3p", "ports"),
        (SAME["plain"], "a.s99999p", "256"),
        (SAME["plain"][:-3], "a.s2p", "whole matrices"),
        (SAME["plain"].replace(".8", "0,8"), "a.s2p", "line 2 has '0,8'"),
        (SAME["plain"].replace(".8", "nan"), "a.s2p", "NaN"),
        (SAME["plain"].replace("RI", "IR"), "a.s2p", "'ir'"),
        (V2.format("21_12", "", ROWS[:22]), "a.ts", "not the 2"),
        ("", "a.s2p", "0 frequencies"),
    ],
)
def test_a_bad_file_is_a_coded_issue(tmp_path, text, name, words):
    with pytest.raises(YeeflowError) as caught:
        check_touchstone(saved(tmp_path, text, name))
    assert caught.value.issue.id == "touchstone-unreadable" and words in caught.value.issue.message


@pytest.mark.parametrize("form", ["noise", "version 2", "no options"])
def test_damage_draws_only_coded_errors(tmp_path, form):
    for data in damaged(SAME[form].encode(), form):
        with contextlib.suppress(YeeflowError):
            json.dumps(check_touchstone(saved(tmp_path, data)).model_dump(), allow_nan=False)


def test_the_command_gives_its_verdict_as_an_exit_code(tmp_path, capsys):
    good = write_touchstone(tmp_path / "guide", F, through(LINE), "ab")
    assert main(["check-touchstone", str(good)]) == 0
    assert main(["check-touchstone", str(tmp_path / "none.s2p")]) == 1
    capsys.readouterr()
    assert main(["check-touchstone", str(saved(tmp_path, SAME["plain"])), "--json"]) == 3
    assert json.loads(capsys.readouterr().out)["failed_laws"] == ["reciprocity"]
