import numpy as np
import pytest

from tests.physics import scenes as s
from yeeflow.schemas.constants import C0, EPS0


def pulse_spectrum(time, freqs_hz):
    tau, phase = 1 / (2 * np.pi * time["fwidth_hz"]), time.get("phase", 0)
    lobes = sum(
        np.exp(
            -1j * side * phase
            - (freqs_hz - side * time["freq0_hz"]) ** 2 / (2 * time["fwidth_hz"] ** 2)
        )
        for side in (1, -1)
    )
    return (
        tau
        * np.sqrt(np.pi / 2)
        * np.exp(2j * np.pi * freqs_hz * time.get("offset", 5) * tau)
        * lobes
    )


@pytest.mark.parametrize(
    ("face", "time", "window"),
    [
        ("pml", s.pulse(phase=1.0), None),
        ("pec", s.pulse(), None),  # still ringing when it is cut off
        ("pml", s.pulse(offset=3.0), None),
        ("pml", s.pulse(fwidth_hz=1e14), None),
        ("pec", s.pulse(), {"start_s": 3e-14, "end_s": 1.2e-13, "width_s": 1e-14}),
    ],
)
def test_sampled_spectra_equal_the_sum_over_every_step(face, time, window):
    place, freqs = [0, 0, 1.5025], np.array(s.BAND)
    monitors = [
        s.probe("p", place, "Ex", "Hy"),
        s.phasor("f", place, "Ex", "Hy", apodization=window),
    ]
    run = {"n_steps": 5003, "shutoff": 0.0}
    spec = s.spec(
        [0, 0, 2],
        0.01,
        f"periodic periodic {face}",
        [s.dipole([0, 0, 0.5], "Ex", time)],
        monitors,
        [s.slab(0.8, 1.2, 6.0)],
        run,
    )
    recording = s.run(spec)
    trace, dt = recording.monitors["p"], recording.run["dt_s"]
    for n, lag in enumerate((0, 0.5)):
        times = (trace.steps - lag) * dt
        outside = times - times.clip(window["start_s"], window["end_s"]) if window else 0 * times
        values = trace.values[:, n] * np.exp(-((outside / 1e-14) ** 2) / 2)
        exact = (
            np.exp(2j * np.pi * np.outer(freqs, times)) @ values * dt / pulse_spectrum(time, freqs)
        )
        assert (
            np.abs(recording.monitors["f"].values[:, n].ravel() - exact).max()
            < 1e-5 * np.abs(exact).max()
        )


def test_time_monitors_record_their_multiples_and_the_last_step():
    place = [0.33, 0.21, 0.12]
    monitors = [
        s.probe("p", place, "Hz", "Ex", interval_steps=70),
        s.snapshot("s", "Hz", "Ex", interval_steps=140),
        s.snapshot("last", "Ex"),
    ]
    spec = s.spec(
        [0.6, 0.5, 0.4],
        0.05,
        "pec pmc periodic",
        [s.dipole([0.2, 0.3, 0.1], "Ey")],
        monitors,
        run={"n_steps": 303},
    )
    trace, frames, last = s.run(spec).monitors.values()
    assert (trace.steps.tolist(), frames.steps.tolist(), last.steps.tolist()) == (
        [70, 140, 210, 280, 303],
        [140, 280, 303],
        [303],
    )
    assert frames.values.shape == (3, 2, 8, 10, 12)
    np.testing.assert_allclose(frames.values[:, :, 2, 4, 6], trace.values[[1, 3, 4]], rtol=1e-6)
    assert trace.values.all()
    np.testing.assert_array_equal(last.values[0, 0], frames.values[-1, 1])


def test_a_strided_region_is_a_part_of_the_full_one():
    centre, region = [0.3125, 0.2625, 0.2125], {"size_um": [0.3, 0.2, 0.2], "freqs_hz": [s.F0]}
    monitors = [
        s.phasor("all", centre, "Ey", "Hz", **region),
        s.phasor("some", centre, "Ey", "Hz", interval_space=[2, 3, 1], **region),
    ]
    spec = s.spec(
        [0.6, 0.5, 0.4],
        0.05,
        "pec pec periodic",
        [s.dipole([0.2, 0.3, 0.1], "Ey")],
        monitors,
        run={"n_steps": 700},
    )
    full, strided = s.run(spec).monitors.values()
    assert (full.origin, full.values.shape) == ((3, 3, 2), (1, 2, 5, 5, 7))
    np.testing.assert_allclose(strided.values, full.values[..., ::3, ::2], rtol=1e-5)


@pytest.mark.parametrize("placement", ["snap", "exact"])
def test_an_empty_box_beside_a_dipole_nets_nothing(placement):
    low, high = np.array([0.75, 0.4, 0.45]), np.array([1.05, 0.9, 0.8])
    if placement == "exact":
        low, high = low + 0.013, high - 0.029
    spec = s.spec(
        [1.5, 1.3, 1.3],
        0.05,
        "pml pml pml",
        [s.dipole([0.5, 0.55, 0.6], "Ez")],
        s.flux_box(low, high),
    )
    recording = s.run(spec | {"pml_num_layers": 6, "placement": placement})
    assert np.all(np.abs(s.outflow(recording)) < 1e-4 * recording.monitors["x_lo"].watts)


def test_frequencies_keep_their_values_in_any_order():
    order = [3, 0, 6, 1, 5, 2, 4]
    monitors = [s.flux("a", 1.6), s.flux("b", 1.6, freqs_hz=np.array(s.BAND)[order])]
    a, b = s.run(
        s.line(2, 0.02, [s.plane_wave(0.4)], monitors, [s.slab(0.8, 1.2, 6.0)])
    ).monitors.values()
    np.testing.assert_allclose(b.watts, a.watts[order], rtol=1e-6)
    assert np.ptp(a.watts) > 0.1 * a.watts.max()


def test_flux_does_not_depend_on_the_pulse_and_a_lossless_slab_loses_none():
    def solved(time):
        band = np.linspace(1.7e14, 2.3e14, 13)
        monitors = [s.flux("R", 0.3, freqs_hz=band), s.flux("T", 1.6, freqs_hz=band)]
        return s.run(
            s.line(2, 0.02, [s.plane_wave(0.4, time=time)], monitors, [s.slab(0.8, 1.2, 6.0)])
        ).monitors

    narrow, wide = solved(s.pulse(fwidth_hz=1.5e13, phase=2.0)), solved(s.pulse(fwidth_hz=5e13))
    np.testing.assert_allclose(narrow["T"].watts, wide["T"].watts, rtol=1e-4)
    np.testing.assert_allclose(wide["T"].watts - wide["R"].watts, wide["T"].launched_w, rtol=1e-4)


def test_a_conductor_has_the_exact_decay_length():
    monitors = [s.flux("near", 1.0), s.flux("far", 1.5)]
    near, far = s.run(
        s.line(
            3, 0.005, [s.plane_wave(0.4)], monitors, [s.slab(0.8, 9, 2.0, conductivity_s_per_m=8e3)]
        )
    ).monitors.values()
    omega = 2 * np.pi * np.array(s.BAND)
    exact_per_m = 2 * omega / C0 * np.sqrt(2 + 8e3j / (omega * EPS0)).imag
    np.testing.assert_allclose(np.log(near.watts / far.watts) / 0.5e-6, exact_per_m, rtol=1e-3)
