"""Whole studies, solved in this process, against exact answers."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.studies.campaign import by_study
from benchmarks.studies.in_process import solved
from benchmarks.studies.problems import MIX, cylinder, sphere
from tests.convergence import specs
from tests.convergence.specs import AT_200_THZ, C0_UM, TRANSMISSION, box, slab, transmittance
from yeeflow import Result, load_simulation
from yeeflow.schemas.constants import ETA0
from yeeflow.schemas.issues import YeeflowError


def assert_holds(outcome, exact):
    name, verdict = outcome
    assert name == "converged", verdict.why
    assert (abs(verdict.finding.value - exact) <= verdict.finding.uncertainty).all()
    return verdict


def test_a_spectrum_converges_and_beats_its_finest_rung(study):
    exact = transmittance(sorted(specs.FREQS_HZ))
    finding = assert_holds(study(slab(), TRANSMISSION, atol=5e-4), exact).finding
    assert finding.order == pytest.approx(2, abs=0.3)  # coarse rungs still feel the h⁴ term
    assert (
        abs(finding.value - exact).max() < abs(finding.rungs[-1].measurement.values - exact).max()
    )


def test_watts_refer_to_the_spec_s_own_cross_section(study):
    watts = transmittance(2e14) * 0.02e-6**2 / (2 * ETA0)
    assert_holds(study(slab(), AT_200_THZ | {"normalize": "none"}, rtol=2e-3), watts)


def test_a_background_run_is_made_for_each_rung(study):
    metric = AT_200_THZ | {"normalize": "background"}
    assert_holds(study(slab(), metric, atol=2e-3), transmittance(2e14))


def test_a_dipole_off_the_grid_radiates_the_exact_power(study):
    amperes, k_per_m = 0.04e-6**2, 2 * np.pi * 2e14 / C0_UM * 1e6
    watts = ETA0 * k_per_m * amperes**2 / 8 * 0.04e-6
    assert_holds(study(specs.line_current(), specs.BOX_POWER, rtol=2e-3), watts)


def test_rungs_that_are_all_cut_off_in_time_are_run_longer(study):
    quarter = [(eps, C0_UM / 2e14 / 4 / eps**0.5) for eps in (9.0, 1.0)] * 2
    layers = quarter + quarter[::-1]
    ends = 1.0 + np.cumsum([thickness for _, thickness in layers])
    parts = [
        box([0, 0, end - t / 2], [9, 9, t], permittivity=eps)
        for (eps, t), end in zip(layers, ends.tolist(), strict=True)
    ]
    spec = slab(size_um=[0.02, 0.02, 3.6], structures=parts, monitors=[specs.flux("T", 3.2)])
    outcome = study(spec | {"run": {"run_time_s": 6e-14}}, AT_200_THZ, atol=0.01)
    assert assert_holds(outcome, transmittance(2e14, layers)).settings.run_time >= 2


def test_rungs_that_all_have_thin_layers_get_thicker_ones(study):
    boundaries = {"x": "periodic", "y": "periodic", "z": "absorber"}
    outcome = study(slab(boundaries=boundaries, absorber_num_layers=8), AT_200_THZ, atol=5e-3)
    assert assert_holds(outcome, transmittance(2e14)).settings.layers >= 2


def test_a_pml_too_weak_to_absorb_does_not_pass(study):
    spec = slab(pml_num_layers=4, pml_sigma_max=0.05)
    assert_holds(study(spec, AT_200_THZ, atol=1e-3), transmittance(2e14))


def test_one_mode_is_followed_where_the_first_rung_puts_another_nearer(study):
    length_um, order = 60.037, 80  # neighbours lie 1.25% apart, and the first rung is 2% off
    exact_hz = order * C0_UM / (2 * length_um)
    spec = specs.cavity(length_um, run={"run_time_s": 3e-12, "courant": 0.5})
    spec |= {"size_um": [0.037, 0.037, length_um], "grid": {"type": "uniform", "dl_um": 0.037}}
    exact_hz *= length_um / (round(length_um / 0.037) * 0.037)
    assert_holds(study(spec, specs.resonance(exact_hz), rtol=1e-3), exact_hz)


def test_a_lossless_cavity_has_no_q(study):
    with pytest.raises(YeeflowError, match=r"no-resonance.*does not decay"):
        study(specs.cavity(), specs.resonance(2e14, "q"))


def test_a_study_that_runs_out_says_what_the_tolerance_would_cost(study):
    name, verdict = study(slab(), AT_200_THZ, cell_steps=4e6, atol=2e-5)
    finding = verdict.finding
    assert (name, verdict.stop_reason) == ("not_converged", "budget")
    assert abs(finding.value - transmittance(2e14)) <= finding.uncertainty
    assert verdict.to_reach.dl_um < finding.rungs[-1].cell_um


def test_a_tolerance_below_float32_is_not_chased(study):
    name, verdict = study(slab(), AT_200_THZ, rtol=1e-9)
    assert (name, verdict.stop_reason) == ("not_converged", "exhausted")


def test_a_value_that_grows_with_the_mesh_is_not_converged(study):
    def steps(result):
        return result.manifest["run"]["n_steps"] ** 0.5

    assert study(slab(), steps, cell_steps=2e7, rtol=0.05)[0] != "converged"


@pytest.mark.parametrize("kind", [kind for kind in MIX if kind is not sphere])
def test_each_kind_of_benchmark_problem_is_inside_its_bar(kind, solves):
    problem = replace(kind(np.random.default_rng(0)), layers=4)
    assert by_study(problem, 0.03, solves).covered


def test_a_tfsf_box_squeezed_between_a_rod_and_its_monitors_works_on_an_uneven_mesh(study):
    problem = cylinder(np.random.default_rng(1))
    spec = problem.spec(0.02)
    radius_um, wave = spec["structures"][0]["geometry"]["radius_um"], spec["sources"][0]
    wave["size_um"] = [2 * radius_um + 0.06] * 3
    x_um = wave["center_um"][0]
    spec["structures"].insert(0, box([x_um + 0.03, 0, 0], [0.11, 0.17, 9], permittivity=1.0))
    verdict = assert_holds(study(spec, problem.metric, rtol=0.01), problem.answer(0.02))
    assert verdict.finding.rungs[0].cell_um > 0.04  # the gap of 0.03 µm did not set the mesh


@pytest.mark.parametrize(("polarization", "parity"), [("Ez", 1), ("Ey", -1)])
def test_a_dipole_that_snaps_to_a_mirror_keeps_the_power_of_the_spec(
    study, solves, polarization, parity
):
    spec = specs.line_current(0.02, symmetry=[0, parity, 0], pml_num_layers=12)
    spec["sources"] = [specs.dipole([1.0, 0.004 * (parity == 1), 0], polarization)]
    spec["monitors"] = [specs.flux("x", 1.4, "x", center_um=[0.253, 0], size_um=[0.494, 1])]
    metric = {"kind": "flux", "terms": {"x": 1}, "freq_hz": 2e14}
    as_given = Result(solved(load_simulation(spec), solves)).read("x", "flux")[2]
    # The spec's own mesh is good to 1%; a lost or doubled image would be a factor of 2 or 4.
    assert study(spec, metric, rtol=0.01)[1].finding.value == pytest.approx(
        as_given, rel=0.02, abs=0
    )
