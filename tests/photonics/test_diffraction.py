import numpy as np
import pytest

from benchmarks.devices import exact
from benchmarks.studies.in_process import run_study
from tests.photonics.measuring import measured, read, values
from tests.physics.scenes import box, flux, phasor, plane_wave, pulse, slab, spec
from yeeflow import YeeflowError, load_simulation
from yeeflow.convergence.request import checked_study
from yeeflow.photonics.metrics.base import Measurement
from yeeflow.photonics.metrics.loading import load_metric

C0_UM = 299_792_458e6
FREQS_HZ = [2.1e14, 1.9e14, 2e14]
ORDER = {"kind": "diffraction"}
INDICES = 1, 2, 1, 1.45
ANGLE = 0.64  # no order comes near grazing


def grating(polarization="Ey", angle=0.0, dl_um=0.05):
    """Ridges centred on x = 1, from z = 1.5 to 2, on glass."""
    tilt = {"angle_theta": angle, "angle_phi": 0.0} if angle else {}
    k = {"bloch_k_per_um": [2 * np.pi * 2e14 / C0_UM * np.sin(angle), 0, 0]} if angle else {}
    everything = "Ex", "Ey", "Hx", "Hy"

    def plane(name, z_um, *fields, width_um=9):
        centre = [1.2 + dl_um / 4, 0, z_um + dl_um / 4]
        return phasor(name, centre, *fields, size_um=[width_um, 0, 0], freqs_hz=FREQS_HZ)

    return spec(
        [2.4, 0, 4],
        dl_um,
        "bloch bloch pml" if angle else "periodic periodic pml",
        [plane_wave(1.0, polarization, pulse(2e14, 1.5e13), **tilt)],
        [
            flux("T", 3.0, freqs_hz=FREQS_HZ),
            flux("R", 0.8, freqs_hz=FREQS_HZ),
            plane("after", 2.2, *everything),
            plane("between", 1.3, *everything),
            plane("e", 2.6, "Ex", "Ey"),
            plane("h", 2.6, "Hx", "Hy"),
            plane("lit", 1.3, "Ex", "Ey"),
            plane("narrow", 2.6, *everything, width_um=1.0),
        ],
        [box([1.0, 0, 1.75], [1.3, 9, 0.5], 4.0), slab(2, 9, 1.45**2)],
        subpixel=True,
        **k,
    )


@pytest.mark.parametrize("angle", [0.0, ANGLE])
@pytest.mark.parametrize("polarization", ["Ex", "Ey"])
def test_orders_sum_to_the_flux_on_any_plane(polarization, angle):
    cell = grating(polarization, angle)
    planes = ("after", "T", 1), ("e", "T", 1), ("h", "T", 1), ("between", "R", -1)
    for monitor, name, sign in planes:
        orders = [read(cell, ORDER | {"monitor": monitor, "order": [m, 0]}) for m in range(-3, 4)]
        whole = read(cell, {"kind": "flux", "terms": {name: sign}, "normalize": "incident"})
        # What is left is the absorbing layers' echo of orders near grazing.
        assert np.sum(orders, axis=0) == pytest.approx(whole, abs=1e-3)


@pytest.mark.parametrize("side", ["transmitted", "reflected"])
def test_powers_and_phases_agree_with_rcwa(side):
    amplitudes, powers = exact.grating_orders(2.4, 1.3, 0.5, INDICES, C0_UM / 2e14, ANGLE)[side]
    for m in (-2, -1, 0):
        metric = ORDER | {"side": side, "order": [m, 0], "freq_hz": 2e14, "reference": "faces"}
        cell = grating(angle=ANGLE, dl_um=0.025)
        phase = values(cell, metric | {"quantity": "phase"})[0] + 2 * np.pi * m / 2.4
        # 30 cells a wavelength in the ridges: (k·dl)²/24 is 2e-3, of 4 rad.
        assert values(cell, metric) == pytest.approx(powers[m], abs=2e-3)
        assert abs(np.angle(np.exp(1j * phase) / amplitudes[m])) < 0.03


def test_a_fixed_angle_takes_one_run_per_frequency():
    cell, metric = grating(angle=ANGLE), ORDER | {"order": [-2, 0], "angle": "fixed"}
    found = measured(cell, metric)
    wanted = [
        exact.grating_orders(2.4, 1.3, 0.5, INDICES, C0_UM / f, ANGLE)["transmitted"][1][-2]
        for f in found.freqs_hz
    ]
    assert found.freqs_hz == tuple(sorted(FREQS_HZ))
    assert found.values == pytest.approx(wanted, abs=8e-3)  # as above, on cells twice as wide
    runs = load_metric(metric).runs(load_simulation(cell)).values()
    sines = [
        run.bloch_k_per_um[0] * C0_UM / (2 * np.pi * run.monitors[0].freqs_hz[0]) for run in runs
    ]
    assert sines == pytest.approx([np.sin(ANGLE)] * 3)


@pytest.mark.parametrize("direction", ["+", "-"])
@pytest.mark.parametrize("axis", range(3))
def test_a_half_wave_plate_turns_the_helicity_along_any_axis(axis, direction):
    u, v = (axis + 1) % 3, (axis + 2) % 3
    size, eps = np.roll([3.0, 0, 0], axis).tolist(), np.roll([1.0, 1.0, 4.0], axis).tolist()
    launch = {"axis": "xyz"[axis], "direction": direction}
    forward, start_um = (1, 0.5) if direction == "+" else (-1, 2.5)
    sources = [  # the second lags by a quarter turn, counter-clockwise about the direction
        plane_wave(start_um, f"E{'xyz'[u]}", **launch),
        plane_wave(start_um, f"E{'xyz'[v]}", pulse(phase=-forward * np.pi / 2), **launch),
    ]
    thickness_um = C0_UM / 2e14 / 2
    plate = box(np.divide(size, 2), np.roll([thickness_um, 9, 9], axis), 1, permittivity_xyz=eps)
    faces = " ".join(np.roll(["pml", "periodic", "periodic"], axis))
    for structures, left in (([], 1), ([plate], 0)):
        cell = spec(size, 0.0125, faces, sources, [], structures)
        found = [values(cell, ORDER | {"polarization": name})[0] for name in ("left", "right")]
        # The plate is staircased, and so off by up to a cell in 60.
        assert found == pytest.approx([left, 1 - left], abs=5e-3)


def test_the_default_phase_is_the_delay_against_an_empty_cell():
    def phase(*structures):
        cell = spec([0, 0, 3], 0.01, "periodic periodic pml", [plane_wave(0.5)], [], structures)
        return values(cell | {"subpixel": True}, ORDER | {"quantity": "phase"})[0]

    k, n, d = 2 * np.pi * 2e14 / C0_UM, 1.5, 0.4
    t = 1 / (np.cos(n * k * d) - 0.5j * (n + 1 / n) * np.sin(n * k * d))
    assert phase() == pytest.approx(0, abs=1e-4)  # the stop rule's share
    # 100 cells a wavelength: (k·dl)²/24 of 2.5 rad is 4e-4.
    assert phase(slab(1.3, 1.7, n**2)) == pytest.approx(np.angle(t) - k * d, abs=2e-3)


def test_mirrors_leave_a_cell_s_orders_as_they_are():
    def cell(size_um, faces, centre_um, **keys):
        pillar = box([*centre_um, 1.5], [0.8, 0.6, 0.4], 4.0)
        return spec(
            [*size_um, 3], 0.1, faces, [plane_wave(1.0)], [], [pillar], pml_num_layers=8, **keys
        )

    whole = cell([2, 1.8], "periodic periodic pml", [1, 0.9], subpixel=True)
    quarter = cell([1, 0.9], "pec pmc pml", [0, 0], subpixel=True, symmetry=[-1, 1, 0])
    for order in ([0, 0], [1, 0], [0, -1]):
        for quantity in ("power", "phase"):
            metric = ORDER | {"order": order, "quantity": quantity}
            # The magnetic wall's own row is extrapolated, to (k·dl)⁴.
            assert values(quarter, metric) == pytest.approx(values(whole, metric), abs=1e-3)


def test_a_phase_keeps_its_branch_along_a_ladder():
    rungs = [Measurement((phase,), True, "rad") for phase in (3.1, -3.13, -3.1)]
    followed = load_metric(ORDER | {"quantity": "phase"}).follow([3, 2, 1], rungs)
    assert [rung.value for rung in followed] == pytest.approx([3.1 - 2 * np.pi, -3.13, -3.1])


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ({}, 'metric-unsupported.*"type":"field_dft"'),
        ({"monitor": "narrow"}, "metric-unsupported.*does not record"),
        ({"monitor": "lit"}, r'does not record.*\["Ey","Hx"\]'),
        ({"monitor": "T"}, "Add a field_dft monitor"),
        ({"monitor": "after", "order": [0, 1]}, "nothing varies along y"),
        ({"monitor": "after", "order": [5, 0], "quantity": "phase"}, "carries no such wave"),
        ({"monitor": "after", "side": "reflected"}, "does not lie on the reflected side"),
        ({"monitor": "after", "order": [0.5, 0]}, "metric-invalid: metric.order"),
    ],
)
def test_what_a_result_cannot_support_is_named(keys, error):
    with pytest.raises(YeeflowError, match=error):
        read(grating(), ORDER | keys)


def test_a_study_widens_a_plane_that_a_finer_mesh_leaves_short(tmp_path):
    cell = grating() | {
        "monitors": [phasor("p", [1.1875, 0, 2.6125], "Ey", size_um=[2.35, 0, 0], freqs_hz=[2e14])]
    }
    study = checked_study(cell, ORDER | {"monitor": "p", "order": [1, 0]}, atol=5e-3)
    finding = run_study(study, tmp_path, 3e8)[1].finding
    wanted = exact.grating_orders(2.4, 1.3, 0.5, INDICES, C0_UM / 2e14, 0)["transmitted"][1][1]
    assert abs(finding.value - wanted) < finding.uncertainty < 0.01


def test_orders_beyond_the_mesh_do_not_alias():
    assert not read(grating(), ORDER | {"monitor": "after", "order": [48, 0]}).any()
