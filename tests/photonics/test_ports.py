from dataclasses import replace

import numpy as np
import pytest

from benchmarks.ports.jobs import s_matrix
from tests.photonics.devices import (
    FREQS_HZ,
    SILICON,
    guide,
    in_oxide,
    layout,
    port,
    solved,
)
from tests.physics.scenes import box, flux
from yeeflow.agent_tools import solve_modes
from yeeflow.photonics.layout import Fibre, Port, lay_out
from yeeflow.photonics.ports.advice import port_issues
from yeeflow.photonics.ports.launch import excite
from yeeflow.photonics.ports.network import Network
from yeeflow.schemas.constants import C0
from yeeflow.schemas.issues import YeeflowError


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


def wire():
    """A quarter of a silicon wire, with a flux plane on either side of the source."""
    core = box([0, 0, 0], [99, 0.5, 0.22], SILICON)
    document = in_oxide([2.6, 1.3, 1.2], 0.05, [core], symmetry=[0, -1, 1])
    document["monitors"] = [flux("behind", 0.6, "x", FREQS_HZ), flux("ahead", 1.5, "x", FREQS_HZ)]
    modes = ("TE0", "TM0")
    return layout(
        document, port("a", 0.8, "-", 0, modes=modes), port("b", 1.93, "+", 0, modes=modes)
    )


def splitter(middle_um=0.0, **keys):
    """Its input also guides TE1. Without a mirror, `middle_um` is half its width."""
    shapes = [guide((-1, 1.6), middle_um, 0.6), guide((1.6, 3.2), middle_um, 2.0)]
    shapes += [guide((3.2, 7), middle_um + side * 0.8) for side in (1, -1)]
    document = in_oxide([5, middle_um + 2.4, 0], 0.04, shapes, **keys)
    document["monitors"] = [flux("out", 4.2, "x", FREQS_HZ)]
    return layout(
        document,
        port("in", 0.8, "-", middle_um, modes=("TE0", "TE1")),
        port("up", 4.2, "+", middle_um + 0.8),
        port("down", 4.2, "+", middle_um - 0.8),
    )


def crossing(**keys):
    arms = [box([2, 2, 0], size, 8.0) for size in ([9, 0.6, 9], [0.6, 9, 9])]
    both = {"size_um": (1.6, 1.0), "modes": ("TE0", "TE1")}
    ports = [
        Port(name, axis, place_um, outward, (2.0, 0.0), **both)
        for axis, names in enumerate(("we", "sn"))
        for name, place_um, outward in zip(names, (0.72, 3.28), "-+", strict=True)
    ]
    return layout(in_oxide([4, 4, 0], 0.04, arms), *ports, **keys)


def test_a_straight_wire_passes_everything_with_the_phase_of_its_mode(cache):
    network, s = s_matrix(wire(), cache, ["a"])
    assert [drive.mirrors for drive in network.drives] == [(0, -1, 1), (0, 1, -1)]
    assert np.abs(s[:, [2, 3], [0, 1]]) ** 2 == pytest.approx(1, abs=2e-3)  # the promise
    assert np.abs(s[:, :2, :2]).max() < 10 ** (-40 / 20)
    assert np.isnan(s[:, :, 2:]).all()
    sim, dt_s = wire().simulation, network.channels[0].wave.section.plane.grid.dt_s
    for freq_hz, passed in zip(FREQS_HZ[::5], s[::5, 2, 0], strict=True):
        # What differences in time and along the guide make of the frequency and of β.
        wavelength_um = C0 * 1e6 * np.pi * dt_s / np.sin(np.pi * freq_hz * dt_s)
        n_eff = solve_modes(sim, "x", 1, wavelength_um, 1).modes[0].n_eff
        beta = 2 / 0.05 * np.arcsin(np.pi * n_eff / wavelength_um * 0.05)
        assert abs(np.angle(passed * np.exp(-1j * beta * 1.13))) < 1e-4  # the window's share


@pytest.mark.parametrize("mode", ["TE0", "TM0"])
def test_a_mode_source_launches_one_watt_and_under_minus_40_db_backward(cache, mode):
    result = solved(excite(wire(), "a", mode), cache)
    assert np.abs(result.read("behind", "flux")).max() < 1e-4
    assert result.read("ahead", "flux") == pytest.approx(1, abs=3e-3)  # profiles are blended


def test_a_lopsided_guide_is_the_same_from_either_end_phase_included(cache):
    """Row 9 of the known faults, with loss, and cells that differ at the two ports."""
    shapes = [guide((-1, 2), 1.5), guide((2, 7), 1.65, 0.55, 7.0)]
    shapes[0]["medium"]["conductivity_s_per_m"] = 400.0
    document = in_oxide([4, 3.2, 0], 0.04, shapes)
    nodes = np.append(0, np.interp(np.arange(110), [45, 65], [0.03, 0.045]).cumsum())
    document["grid"] |= {"type": "graded", "coords": {"x": nodes.tolist()}}
    _, s = s_matrix(layout(document, port("a", 0.7, "-", 1.5), port("b", 3.3, "+", 1.65)), cache)
    assert 0.5 < np.abs(s[:, 1, 0]).min() < np.abs(s[:, 1, 0]).max() < 0.98
    assert np.abs(s[:, 1, 0] - s[:, 0, 1]).max() < 5e-4  # echoes of radiation off the layers


def test_a_mirror_changes_neither_the_power_nor_the_matrix(cache):
    """Row 13 of the known faults. The outputs lie beside the mirror, and take both parities."""
    whole, half = splitter(2.4), splitter(symmetry=[0, -1, 0])
    (_, expected), (network, s) = s_matrix(whole, cache), s_matrix(half, cache)
    assert [drive.mirrors[1] for drive in network.drives] == [-1, 1, -1, 1]
    assert np.abs(expected[:, 2:, :2]).min() > 0.2  # so that each sign is tested
    assert np.abs(s - expected).max() < 1e-3  # the mirror cuts the outputs' windows short
    powers = [
        solved(excite(each, "in", "TE0"), cache).read("out", "flux") for each in (whole, half)
    ]
    assert powers[1] == pytest.approx(powers[0], rel=1e-4)  # the stop rule


def test_a_simulations_window_that_reaches_a_mirror_lies_across_it():
    half = splitter(symmetry=[0, -1, 0])
    planes = [
        {"name": name, "axis": "x", "position_um": x_um, "out_direction": outward}
        | {"center_um": [y_um, 0], "size_um": [1.2, 1], "freqs_hz": FREQS_HZ}
        | {"modes": [{"polarization": "TE", "mode_index": 0}]}
        for name, x_um, y_um, outward in (("in", 0.8, 0.61, "-"), ("up", 4.2, 0.8, "+"))
    ]
    network = Network.of(lay_out(half.simulation.model_dump() | {"ports": planes}), ["in"])
    assert network.names == ["in:TE0", "up:TE0", "up_image_y:TE0"]
    assert len(network.drives) == 1


def test_a_port_beyond_a_mirror_is_added_if_it_is_not_listed():
    half = splitter(symmetry=[0, -1, 0])
    assert Network.of(replace(half, ports=half.ports[:2])).names[-1] == "up_image_y:TE0"


def test_port_symmetries_skip_runs_and_keep_every_sign(cache):
    _, expected = s_matrix(crossing(), cache)
    turn = {"w": "s", "s": "e", "e": "n", "n": "w"}
    network, s = s_matrix(crossing(port_symmetries=(turn,)), cache)
    assert [drive.channel.name for drive in network.drives] == ["w:TE0", "w:TE1"]
    assert np.abs(s - expected).max() < 1e-3  # monitors lie half a cell apart at opposite ends
    assert np.abs(expected[:, 4:6, :2]).min() > 0.01


@pytest.mark.parametrize("swap", [{"in": "up"}, {"up": "down", "down": "up"}])
def test_a_false_port_symmetry_is_refused(swap):
    true = splitter(2.4)
    flaw = true.simulation.structures[0].model_validate(guide((2, 2.3), 3.5))
    flawed = true.simulation.model_copy(update={"structures": (*true.simulation.structures, flaw)})
    with pytest.raises(YeeflowError, match="port-symmetry-false"):
        Network.of(replace(true, simulation=flawed, port_symmetries=(swap,)))


@pytest.mark.parametrize(("mode", "parity"), [("TE0", -1), ("TE1", 1)])
def test_a_mirror_is_proposed_with_the_parity_of_the_driven_mode(mode, parity):
    issues = port_issues(Network.of(splitter(2.4), [f"in:{mode}"]))
    (proposal,) = [found.detail for found in issues if found.id == "mirror-available"]
    assert proposal == {"axis": "y", "position_um": 2.4, "parity": parity}


@pytest.mark.parametrize("polarization", ["s", "p"])
def test_a_tilted_fibre_couples_wholly_into_its_twin(cache, polarization):
    document = in_oxide([12, 3, 0], 0.05, [])
    document["monitors"] = [flux("behind", 2.4, "y", FREQS_HZ)]
    angle, focus_um = np.arctan(0.4), np.hypot(0.5, 0.2)
    ends = [
        Port(name, 1, 1.5 + side / 2, sign, (6 + 0.2 * side, 0), (8, 1), ("fibre",), fibre=fibre)
        for name, side, sign in (("top", 1, "+"), ("bottom", -1, "-"))
        for fibre in [Fibre(1.5, side * angle, 0, polarization, focus_um)]
    ]
    _, s = s_matrix(layout(document, *ends), cache, ["top"])
    assert np.abs(s[:, 1, 0] - 1).max() < 2e-3  # the grid's dispersion across the beam
    behind = solved(excite(layout(document, *ends), "top", "fibre"), cache).read("behind", "flux")
    assert np.abs(behind).max() < 1e-4


def test_a_beam_under_a_mirror_has_the_power_and_matrix_of_the_whole(cache):
    """Row 13 of the known faults."""

    def reflected(middle_um, **keys):
        glass = box([middle_um, 0, 0], [3, 2, 9], 6.0)
        document = in_oxide([middle_um + 4, 3, 0], 0.05, [glass], **keys)
        document["monitors"] = [flux("down", 0.7, "y", FREQS_HZ)]
        beam = Port("f", 1, 2, "+", (middle_um, 0), (6, 1), ("fibre",), fibre=Fibre(1.2, 0, 0, "s"))
        down = solved(excite(layout(document, beam), "f", "fibre"), cache).read("down", "flux")
        return np.array([s_matrix(layout(document, beam), cache)[1][:, 0, 0], down])

    # The spec's parity is the wrong one, and the port puts that right.
    assert np.abs(reflected(0, symmetry=[-1, 0, 0]) - reflected(4)).max() < 1e-4  # the stop rule


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"center_um": (0.7, 0.0), "size_um": (0.6, 1.0)}, "no-guided-mode", "no mode at all"),
        ({"modes": ("TE4",)}, "no-guided-mode", "It guides TM0"),
        ({"modes": ("slow",)}, "port-invalid", "slow"),
        ({"position_um": 0.02}, "port-invalid", "absorbing"),
    ],
)
def test_a_faulty_port_gets_a_code_and_a_fix(change, code, words):
    good = splitter(2.4)
    faulty = replace(good, ports=(replace(good.ports[0], **change),))
    with pytest.raises(YeeflowError, match=words) as caught:
        Network.of(faulty)
    assert (caught.value.issue.id, bool(caught.value.issue.fix)) == (code, True)


def test_a_port_at_a_step_or_beside_a_neighbour_gets_a_warning():
    shapes = [guide((-1, 1.96), 1.0), guide((1.96, 7), 1.0, 0.6), guide((-1, 7), 1.75)]
    crowded = layout(in_oxide([4, 3, 0], 0.04, shapes), port("a", 2.0, "-", 1.0, size_um=(0.8, 1)))
    ids = {found.id for found in port_issues(Network.of(crowded))}
    assert ids == {"port-not-straight", "port-window-narrow"}
