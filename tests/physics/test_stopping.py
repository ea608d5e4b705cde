"""Early stops, cut-off runs and stability."""

import numpy as np
import pytest

from tests.physics import scenes as s
from yeeflow.schemas.spec import load_simulation
from yeeflow.solver.solve import Stopped, solve

DRUDE = {"drude": [{"plasma_frequency_hz": 1.5e15, "linewidth_hz": 2e13}]}
LORENTZ = {"poles": [{"resonance_frequency_hz": 6e14, "delta_eps": 4.0, "linewidth_hz": 1e12}]}


def resonator(**run):
    """Two Bragg mirrors round a half wave: a line of Q 900 at 200 THz."""
    high, low = 1.499 / 4 / 3, 1.499 / 4
    starts = 0.6 + (high + low) * np.arange(6) + low * (np.arange(6) > 2)
    band = np.linspace(1.98e14, 2.02e14, 41)
    monitors = [s.flux("R", 0.3, freqs_hz=band), s.flux("T", 4.1, freqs_hz=band)]
    layers = [s.slab(start, start + high, 9.0) for start in starts]
    return s.run(s.line(4.5, 0.0125, [s.plane_wave(0.4)], monitors, layers, run, subpixel=True))


def test_the_default_stop_resolves_a_narrow_dip():
    stopped = resonator(run_time_s=2e-10)
    long = resonator(n_steps=4 * stopped.run["steps_run"], shutoff=0.0)
    assert stopped.run["stop_reason"] == "dft_decay_estimate"
    assert long.run["rang_down"]
    r = long.monitors["R"]
    assert np.abs(r.watts / r.launched_w).min() < 0.6
    assert np.abs((stopped.monitors["R"].watts - r.watts) / r.launched_w).max() < 1e-3


@pytest.mark.parametrize("rule", [{}, {"shutoff": 0.0}, {"dft_shutoff": 0.0}])
@pytest.mark.parametrize("run_time_s", [4e-14, 5e-13])
def test_a_run_that_is_cut_off_says_so(rule, run_time_s):
    run = resonator(run_time_s=run_time_s, **rule).run
    assert (run["stop_reason"], run["rang_down"]) == ("step_cap", False)


@pytest.mark.parametrize("rule", [{}, {"dft_shutoff": 0.0}])
def test_a_weak_pulse_is_awaited(rule):
    mirror = s.slab(0.8, 1.15, 1.0, **{"drude": [{"plasma_frequency_hz": 1e15}]})

    def transmitted(**run):
        run |= {"run_time_s": 1e-12, "courant": 0.9}
        return s.run(
            s.line(80, 0.02, [s.plane_wave(0.4)], [s.flux("T", 79)], [mirror], run)
        ).monitors["T"]

    whole = transmitted(shutoff=0.0)
    assert 0 < (whole.watts / whole.launched_w).max() < 1e-5
    np.testing.assert_allclose(transmitted(**rule).watts, whole.watts, rtol=1e-3)


def test_a_threshold_below_rounding_noise_stops_on_the_plateau():
    run = {"n_steps": 100_000, "shutoff": 1e-30}
    spec = s.spec(
        [2, 2, 0],
        0.04,
        "pml pml periodic",
        [s.dipole([1, 1, 0], "Ex")],
        [s.flux("f", 1.3, "y")],
        run=run,
    )
    run = s.run(spec).run
    assert (run["stop_reason"], run["shut_off"]) == ("fp32_plateau", True)
    assert run["steps_run"] < 10_000


@pytest.mark.parametrize("medium", [DRUDE, LORENTZ], ids=["drude", "lorentz"])
@pytest.mark.parametrize("cells", [(0, 0, 60), (60, 0, 60), (30, 30, 32)], ids=["1d", "2d", "3d"])
def test_a_dispersive_medium_may_run_into_the_pml(medium, cells):
    size = np.array(cells) * 0.03
    faces = " ".join("pml" if n else "periodic" for n in cells)
    source, run = (
        s.dipole(size / 2 + [0, 0, 0.06], "Ex"),
        {"run_time_s": 2e-12, "shutoff": 0.0, "courant": 0.9},
    )
    spec = s.spec(size, 0.03, faces, [source], [], [s.slab(-9, size[2] / 2, 2.0, **medium)], run)
    run = s.run(spec | {"subpixel": True}).run
    assert not run["aborted"]
    assert run["field_decay"] < 1e-6


def film_in_the_pml(medium, margin_um=0.0, run_time_s=2e-12):
    film = s.box([0, 0.605, 0], [99, 0.06, 9], 1.0, **medium)
    source, probe = (
        s.dipole([0.6 + margin_um, 0.72, 0], "Ey"),
        s.probe("p", [0.9 + margin_um, 0.7, 0], "Hz"),
    )
    run = {"run_time_s": run_time_s, "shutoff": 0.0, "courant": 0.9}
    return s.run(
        s.spec(
            [1.2 + 2 * margin_um, 1.2, 0], 0.02, "pml pml periodic", [source], [probe], [film], run
        )
    )


def test_a_thin_metal_film_may_run_into_the_pml():
    near, far = film_in_the_pml(DRUDE), film_in_the_pml(DRUDE, 6.0, 6e-14).monitors["p"].values
    assert near.run["field_decay"] < 1e-9
    assert np.abs(near.monitors["p"].values[: len(far)] - far).max() < 1e-3 * np.abs(far).max()


def test_a_lossless_film_in_the_pml_is_stopped_with_advice():
    run = film_in_the_pml({"drude": [{"plasma_frequency_hz": 1e15}]}).run
    assert run["abort_reason"] == "divergence"
    assert "x face" in run["abort_detail"]
    assert '"absorber"' in run["abort_detail"]


def test_a_periodic_structure_in_the_pml_decays_or_is_stopped_with_advice():
    rods = [s.box([0.45 * n, 1.5, 0], [0.25, 0.5, 9], 12.0) for n in range(10)]
    run = {"run_time_s": 6e-12, "shutoff": 0.0}
    spec = s.spec([4, 3, 0], 0.04, "pml pml periodic", [s.dipole([2, 1.6, 0], "Hz")], [], rods, run)
    run = s.run(spec).run
    assert '"absorber"' in run["abort_detail"] if run["aborted"] else run["field_decay"] < 1e-2


def test_a_diverging_run_stops_early_and_says_where():
    """The engine's checks refuse this pole, so it is solved without them."""
    grain = s.box([1.5, 0.8, 0], [0.1, 0.1, 9], 1.0, drude=[{"plasma_frequency_hz": 2e15}])
    spec = s.spec(
        [2.4, 2, 0],
        0.04,
        "pml pml periodic",
        [s.dipole([1, 1, 0], "Ez")],
        [s.flux("f", 1.3, "y")],
        [grain],
    )
    run = solve(load_simulation(spec)).run
    assert run["aborted"]
    assert run["steps_run"] < 1000
    assert "x = 1.5" in run["abort_detail"] or "x = 1.48" in run["abort_detail"]
    assert "y = 0.8" in run["abort_detail"]


def test_a_dipole_two_cells_from_a_pml_corner_is_not_reflected():
    def trace(margin_um):
        corner = np.full(3, margin_um + 14 * 0.05)
        monitors = [s.probe("p", corner + np.array([0.3, 0.2, 0.1]), "Ez")]
        run = {"n_steps": 640, "shutoff": 0.0}
        size = [1.8 + 2 * margin_um] * 3
        return (
            s.run(s.spec(size, 0.05, "pml pml pml", [s.dipole(corner, "Ez")], monitors, run=run))
            .monitors["p"]
            .values
        )

    near, far = trace(0), trace(1.0)
    assert np.abs(near - far).max() < 1e-3 * np.abs(far).max()  # -60 dB


def test_a_solve_reports_progress_and_can_be_stopped():
    sim = load_simulation(s.line(2, 0.02, [s.plane_wave(0.4)], [s.flux("T", 1.5)]))
    events = []
    run = solve(sim, report=events.append).run
    assert (events[0]["event"], events[-1]["step"]) == ("start", run["steps_run"])
    with pytest.raises(Stopped):
        solve(sim, should_stop=lambda: True)
