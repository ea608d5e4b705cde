import numpy as np
import pytest

from tests.physics import scenes as s
from yeeflow.schemas.constants import C0, ETA0

AHEAD_AND_BEHIND = {"+": ("up", "down"), "-": ("down", "up")}


def slab_transmittance(freqs_hz, index, thickness_um, k_across_per_um=0.0, kind="s"):
    k = 2e-6 * np.pi * np.array(freqs_hz) / C0
    outside, inside = (np.sqrt((n * k) ** 2 - k_across_per_um**2) for n in (1, index))
    ratio = inside / outside / (index**2 if kind == "p" else 1)
    return 1 / (1 + ((ratio - 1 / ratio) / 2 * np.sin(inside * thickness_um)) ** 2)


@pytest.mark.parametrize("direction", "+-")
@pytest.mark.parametrize("polarization", ["Ex", "Ey"])
def test_a_plane_wave_is_one_way_with_the_declared_amplitude(direction, polarization):
    source = s.plane_wave(1.0, polarization, s.pulse(phase=0.7), direction=direction, amplitude=3.0)
    monitors = [s.flux("up", 1.5), s.flux("down", 0.5), s.phasor("e", [0, 0, 1.0], polarization)]
    recording = s.run(s.line(2, 0.02, [source], monitors, background={"permittivity": 2.25}))
    dt, freqs = recording.run["dt_s"], np.array(s.BAND)
    half_cell = np.arcsin(1.5 * 0.02e-6 / (C0 * dt) * np.sin(np.pi * freqs * dt))
    watts = np.cos(half_cell) * 1.5 * 9 * 0.02e-6**2 / (2 * ETA0)
    ahead, behind = (recording.monitors[name] for name in AHEAD_AND_BEHIND[direction])
    # The default PML reflects about 1e-4 of the field.
    np.testing.assert_allclose(np.abs(ahead.watts), watts, rtol=1e-5)
    np.testing.assert_allclose(ahead.launched_w, watts, rtol=1e-5)
    np.testing.assert_allclose(recording.monitors["e"].values.ravel(), 3, rtol=2e-4)
    assert np.abs(behind.watts / watts).max() < 1e-7


@pytest.mark.parametrize(
    ("theta", "phi", "polarization", "kind"),
    [(0.6, 0.5, "Ex", "p"), (0.6, 0.5, "Ey", "s"), (1.05, 2.0, "Ey", "p")],
)
def test_oblique_incidence_at_any_azimuth_on_one_cell(theta, phi, polarization, kind):
    freqs = [1.95e14, 2e14, 2.1e14]
    k = 2e-6 * np.pi * s.F0 / C0 * np.sin(theta)
    source = s.plane_wave(
        0.7, polarization, s.pulse(fwidth_hz=6e12), angle_theta=theta, angle_phi=phi
    )
    spec = s.spec(
        [0, 0, 2.6], 0.01, "bloch bloch pml", [source],
        [s.flux("R", 0.6, freqs_hz=freqs), s.flux("T", 2.0, freqs_hz=freqs)],
        [s.slab(1.1, 1.4321, 4.0)],
        subpixel=True, pml_num_layers=40, bloch_k_per_um=[k * np.cos(phi), k * np.sin(phi), 0],
    )  # fmt: skip
    r, t = s.run(spec).monitors.values()
    exact = slab_transmittance(freqs, 2, 0.3321, k, kind)
    np.testing.assert_allclose(t.watts / t.launched_w, exact, atol=1e-3)  # 75 cells a wavelength
    np.testing.assert_allclose((t.watts - r.watts) / t.launched_w, 1, atol=1e-4)


SUBSTRATES = {
    "none": [],
    "glass": [s.slab(-9, 0.613, 2.25)],
    "metal film": [
        s.slab(0.55, 0.613, 2.0, drude=[{"plasma_frequency_hz": 1e15, "linewidth_hz": 3e13}])
    ],
}


@pytest.mark.parametrize("direction", "+-")
@pytest.mark.parametrize("substrate", SUBSTRATES)
def test_an_empty_tfsf_box_does_not_leak(substrate, direction):
    source = s.tfsf([0.6, 0.55, 0.7], [0.4, 0.3, 0.6], "Ey", direction=direction)
    monitors = [s.snapshot("e", "Ex", "Ey", "Ez", interval_steps=40)]
    run = {"n_steps": 600, "courant": 0.9}
    spec = s.spec(
        [1.2, 1.1, 1.4], 0.05, "pml pml pml", [source], monitors, SUBSTRATES[substrate], run
    )
    spec["grid"] = {
        "type": "graded",
        "dl_um": 0.05,
        "coords": {"z": (0.05 * np.arange(28) * (0.9 + np.arange(28) / 280)).tolist()},
    }
    fields = np.abs(s.run(spec | {"pml_num_layers": 5, "subpixel": True}).monitors["e"].values)
    inside = fields.max()
    fields[:, :, 8:22, 8:15, 8:17] = 0
    assert inside > 0.8
    assert fields.max() < 1e-5 * inside  # -100 dB


def test_waves_in_different_boxes_do_not_add_up_to_one_intensity():
    def intensity(*centres_um):
        boxes = [s.tfsf([x, 0.025, 0.8], [0.4, 0.05, 0.6], "Ey") for x in centres_um]
        spec = s.spec([2.2, 0.05, 1.6], 0.05, "pml periodic pml", boxes, [s.flux("T", 0.8)])
        return s.run(spec | {"pml_num_layers": 6}).monitors["T"].intensity_w_per_um2

    np.testing.assert_allclose(intensity(0.7, 0.7), 4 * intensity(0.7), rtol=1e-6)
    assert intensity(0.7, 1.5) is None


def test_a_tfsf_box_with_mirrors_scatters_like_the_whole():
    def scattered(centre, **keys):
        low, high = np.subtract(centre, 0.4), np.add(centre, 0.4)
        faces = [m for m in s.flux_box(low.clip(0), high) if m["position_um"] > 0]
        size = [centre[0] + 0.8, centre[1] + 0.8, 1.6]
        spec = s.spec(
            size,
            0.05,
            "pml pml pml",
            [s.tfsf(centre, [0.6] * 3)],
            faces,
            [s.sphere(centre, 0.21, 4.0)],
        )
        return s.run(spec | {"pml_num_layers": 6, "subpixel": True} | keys).monitors

    whole, quarter = scattered([0.8] * 3), scattered([0, 0, 0.8], symmetry=[-1, 1, 0])
    for name, data in quarter.items():
        np.testing.assert_allclose(data.watts, whole[name].watts, rtol=2e-4)


def guide(direction="+", broadband=False, mirror=False, side="pml", planes=()):
    """Along x, with its core across y."""
    width, centre = (1.5, 0) if mirror else (3.0, 1.5)
    places = np.arange(round(width / 0.02)) * 0.02 - centre
    n_eff, profile = s.guide_mode(s.F0, places)
    source = s.plane_wave(1.5, "Ez", s.pulse(fwidth_hz=1.5e13), "x", direction)
    source |= {
        "type": "mode_source",
        "n_eff": n_eff,
        "nu": len(places),
        "nv": 1,
        "profile": profile,
    }
    if broadband:
        indices, profiles = zip(*(s.guide_mode(f, places) for f in s.BAND), strict=True)
        source |= {
            "freqs_hz": s.BAND,
            "n_eff_by_freq": list(indices),
            "profiles_by_freq": list(profiles),
        }
    monitors = [s.flux(name, x, "x") for name, x in [("up", 2.5), ("down", 0.5), *planes]]
    core = s.box([0, centre, 0], [99, 0.3, 9], 6.25)
    spec = s.spec(
        [3, width, 0], 0.02, f"pml {side} periodic", [source], monitors, [core], subpixel=True
    )
    return s.run(spec | {"symmetry": [0, int(mirror), 0]}).monitors


@pytest.mark.parametrize("direction", "+-")
@pytest.mark.parametrize("broadband", [False, True])
def test_a_mode_source_sends_less_than_minus_40_db_backward(direction, broadband):
    monitors, band = guide(direction, broadband), slice(None) if broadband else 3
    ahead, behind = (monitors[name] for name in AHEAD_AND_BEHIND[direction])
    assert np.all(np.abs(behind.watts / ahead.watts)[band] < 1e-4)
    np.testing.assert_allclose(np.abs(ahead.watts / ahead.launched_w)[band], 1, atol=1e-3)


def test_a_mode_source_on_a_mirror_carries_the_power_of_the_whole():
    half, whole = guide(mirror=True)["up"], guide()["up"]
    np.testing.assert_allclose(half.watts, whole.watts, rtol=1e-4)
    np.testing.assert_allclose(half.launched_w, whole.launched_w, rtol=1e-4)


def test_flux_stays_the_same_along_a_lossless_guide():
    monitors = guide(side="pec", planes=[(f"p{n}", 1.8 + 0.1 * n) for n in range(5)])
    for n in range(5):
        np.testing.assert_allclose(monitors[f"p{n}"].watts, monitors["up"].watts, rtol=1e-4)


def test_a_cw_run_reports_the_steady_state():
    def solved(time, run_time_s):
        monitors = [
            s.flux("T", 1.6, freqs_hz=[s.F0]),
            s.phasor("e", [0, 0, 1.5], "Ex", freqs_hz=[s.F0]),
        ]
        structures = [s.slab(0.8, 1.21, 6.0)]
        return s.run(
            s.line(
                2,
                0.02,
                [s.plane_wave(0.4, time=time)],
                monitors,
                structures,
                {"run_time_s": run_time_s},
            )
        )

    cw = {"type": "cw", "freq0_hz": s.F0, "phase": 0.3}
    steady, pulsed = solved(cw, 4e-13), solved(s.pulse(), 4e-13)
    np.testing.assert_allclose(steady.monitors["T"].watts, pulsed.monitors["T"].watts, rtol=1e-4)
    np.testing.assert_allclose(steady.monitors["e"].values, pulsed.monitors["e"].values, rtol=1e-4)
    assert steady.run["rang_down"], steady.run
    assert not solved(cw, 6e-14).run["rang_down"]


def test_band_carriers_are_tents_that_sum_to_the_pulse():
    band = [1.6e14, 2e14, 2.4e14]

    def field(*indices):
        times = [s.pulse(band_freqs_hz=band, carrier_index=k) for k in indices] or [s.pulse()]
        sources = [s.dipole([0, 0, 0.6], "Ex", time) for time in times]
        return (
            s.run(s.line(2, 0.02, sources, [s.phasor("e", [0, 0, 1.5], "Ex")]))
            .monitors["e"]
            .values.ravel()
        )

    whole = field()
    np.testing.assert_allclose(field(0, 1, 2), whole, rtol=1e-5)
    # The pulse lasts too briefly to hold a sharp corner, so a tent's tip is rounded.
    np.testing.assert_allclose(field(2) / whole, np.interp(s.BAND, band, [0, 0, 1]), atol=0.06)


@pytest.mark.parametrize("amplitude", [1e-25, -1e25])
@pytest.mark.parametrize(
    "source", [s.dipole([0, 0, 0.6], "Hy"), s.plane_wave(0.6), s.tfsf([0, 0, 1.1], [1, 1, 1.1])]
)
def test_extreme_amplitudes_scale_exactly(source, amplitude):
    def solved(a):
        monitors = [s.flux("T", 1.5), s.phasor("e", [0, 0, 1.5], "Ex")]
        return s.run(s.line(2, 0.02, [source | {"amplitude": a}], monitors)).monitors

    scaled, plain = solved(amplitude), solved(1.0)
    np.testing.assert_allclose(scaled["T"].watts, amplitude**2 * plain["T"].watts, rtol=1e-5)
    np.testing.assert_allclose(scaled["e"].values, amplitude * plain["e"].values, rtol=1e-5)


def test_a_placed_dipole_radiates_the_same_wherever_it_lies_in_its_cell():
    def field(shift):
        source = s.dipole([1 + shift, 1 + shift / 2, 0], "Ez")
        monitor = s.probe("p", [1.4 + shift, 1.2 + shift / 2, 0], "Ez", "Hx")
        spec = s.spec(
            [2.4, 2.4, 0], 0.04, "pml pml periodic", [source], [monitor], run={"n_steps": 700}
        )
        return s.run(spec | {"placement": "exact"}).monitors["p"].values[:600]

    centred, moved = field(0), field(0.017)
    # Cubic weights err by about (k·dl)⁴/40, which is 2e-5; snapping would give 1e-2.
    assert np.all(np.abs(centred - moved).max(axis=0) < 2e-4 * np.abs(centred).max(axis=0))


def test_an_object_just_inside_a_tfsf_face_is_not_taken_for_a_layer():
    def scattered(side):
        bar = s.box([1.5 + 0.3 * side, 1.5, 0], [0.45, 0.26, 9], 4)
        sources = [s.tfsf([1.5, 1.5, 0.05], [1.2, 1.2, 0.1], "Ex", "y")]
        keys = {"subpixel": True, "pml_num_layers": 6}
        spec = s.spec([3, 3, 0], 0.1, "pml pml periodic", sources, [s.flux("R", 0.7, "y")], [bar])
        return s.run(spec | keys).monitors["R"].watts

    np.testing.assert_allclose(scattered(-1), scattered(1), rtol=1e-3)


def test_a_tfsf_box_that_spans_a_period_subtracts_the_flat_layers_whichever_way_up():
    def scattered(up):
        glass = s.box([0, 1.5 - 50 * up, 0], [99, 100, 9], 2.25)
        bar = s.box([0.1, 1.5 + 0.15 * up, 0], [0.2, 0.3, 9], 1.01)  # too faint to scatter much
        box = s.tfsf([0.3, 1.5, 0.05], [0.6, 1.2, 0.1], "Ez", "y", "-" if up > 0 else "+")
        monitors = [s.flux("R", 1.5 + 0.8 * up, "y")]
        spec = s.spec([0.6, 3, 0], 0.1, "periodic pml periodic", [box], monitors, [glass, bar])
        data = s.run(spec | {"subpixel": True, "pml_num_layers": 6}).monitors["R"]
        return up * data.watts / (data.intensity_w_per_um2 * 0.06)

    assert scattered(1).max() < 1e-4
    np.testing.assert_allclose(scattered(1), scattered(-1), atol=1e-7)
