import json
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, special

from tests.photonics.devices import OXIDE, SILICON, in_oxide
from tests.physics.scenes import box, slab, spec
from yeeflow.agent_tools import solve_modes
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.materials import index_at
from yeeflow.photonics.modes.band import Band
from yeeflow.photonics.modes.eigen import highest_modes
from yeeflow.photonics.modes.query import ModeQuery
from yeeflow.photonics.modes.search import section_for
from yeeflow.schemas.constants import C0, EPS0, ETA0
from yeeflow.schemas.issues import YeeflowError

EXACT = json.loads((Path(__file__).parents[1] / "physics/cases/modes.json").read_text())
FREQ_HZ = C0 / 1.55e-6


def modes(document, count=2, axis="x", **keys):
    return solve_modes(document, axis, None, 1.55, count, **keys).modes


def strip(dl_um=0.04, size_um=(2.4, 2.4), centre_um=(1.2, 1.2), **keys):
    core = box([0, *centre_um], [9, 0.5, 0.22], SILICON)
    return in_oxide([0, *size_um], dl_um, [core], **keys)


def layers(dl_um, *slabs, length_um=4.0):
    return spec([0, 0, length_um], dl_um, "periodic periodic pml", [], [], slabs, subpixel=True)


def rod(dl_um):
    shape = {"type": "cylinder", "axis": "x", "center_um": [0, 1.6, 1.6], "radius_um": 0.5}
    core = {"geometry": shape | {"length_um": 9.0}, "medium": {"permittivity": 4.0}}
    return in_oxide([0, 3.2, 3.2], dl_um, [core])


def test_a_slab_converges_at_second_order():
    exact = [EXACT["slab_te"]["n_eff"]["TE0"], EXACT["slab_tm"]["n_eff"]["TM0"]]
    stack = slab(-1, 2, OXIDE), slab(2, 2.22, SILICON)
    found = [modes(layers(dl_um, *stack)) for dl_um in (0.01, 0.005)]
    errors = np.array([[mode.n_eff for mode in pair] for pair in found]) - exact
    assert [mode.label for mode in found[0]] == ["TE0", "TM0"]
    assert np.log2(errors[0] / errors[1]) == pytest.approx(2, abs=0.02)


def test_the_strip_holds_its_reference_values_at_10_nm():
    for parities, label in (([0, -1, 1], "TE0"), ([0, 1, -1], "TM0")):
        (mode,) = modes(strip(0.01, (1.3, 1.2), (0, 0), symmetry=parities), 1)
        assert mode.label == label
        assert mode.n_eff == pytest.approx(EXACT["strip"]["n_eff"][label], abs=2e-3)  # the promise


def test_a_rod_has_a_degenerate_pair_with_one_mode_along_each_axis():
    te, tm = modes(rod(0.04))
    assert (te.major, tm.major, te.label, tm.label) == ("Ey", "Ez", "TE0", "TM0")
    # Off-diagonal smoothing leaves 7e-5 at this cell size.
    assert [te.n_eff, tm.n_eff] == pytest.approx([EXACT["rod"]["n_eff"]["HE11"]] * 2, abs=2e-4)
    assert te.te_fraction > 0.99 > 0.01 > tm.te_fraction


def test_mirrors_and_turned_axes_leave_the_modes_alone():
    whole = [mode.n_eff for mode in modes(strip())]
    quarters = [strip(0.04, (1.2, 1.2), (0, 0), symmetry=[0, p, -p]) for p in (-1, 1)]
    assert [modes(quarter, 1)[0].n_eff for quarter in quarters] == pytest.approx(whole, abs=1e-9)
    turned = in_oxide([2.4, 0, 2.4], 0.04, [box([1.2, 0, 1.2], [0.5, 9, 0.22], SILICON)])
    found = modes(turned, axis="y")
    assert [mode.n_eff for mode in found] == pytest.approx(whole, abs=1e-9)
    assert [(mode.label, mode.major) for mode in found] == [("TE0", "Ex"), ("TM0", "Ez")]


def test_a_mirror_does_not_renumber_the_modes():
    wide = in_oxide([0, 1.6, 0], 0.02, [box([0, 0, 0], [9, 0.8, 9], 8.0)], symmetry=[0, 1, 0])
    assert [mode.label for mode in modes(wide, 2)] == ["TM0", "TE1"]


def test_a_graded_axis_converges_at_second_order_too():
    outward = 0.11 + np.minimum(0.011 * 1.1 ** np.arange(40), 0.08).cumsum()
    base = np.concatenate([-outward[::-1], np.linspace(-0.11, 0.11, 21), outward]) + outward[-1]
    stack = slab(-1, base[40], OXIDE), slab(base[40], base[60], SILICON)
    errors = []
    for parts in (2, 4):
        nodes = np.interp(np.arange(100 * parts) / parts, np.arange(101), base)
        document = layers(0.01, *stack)
        document["grid"] |= {"type": "graded", "coords": {"z": nodes.tolist()}}
        errors.append(modes(document)[1].n_eff - EXACT["slab_tm"]["n_eff"]["TM0"])
    assert np.log2(errors[0] / errors[1]) == pytest.approx(2, abs=0.02)


def test_the_group_index_is_the_slope_with_the_media_own_dispersion():
    pole = {"resonance_frequency_hz": 8e14, "delta_eps": 9.0}
    document = layers(0.02, slab(1.9, 2.1, 2.5, lorentz=pole))
    below, middle, above = (solve_modes(document, "x", 0, w).modes for w in (1.549, 1.55, 1.551))
    for low, mode, high in zip(below, middle, above, strict=True):
        slope = (high.n_eff - low.n_eff) / 0.002
        assert mode.group_index == pytest.approx(mode.n_eff - 1.55 * slope, rel=1e-5)


def test_a_surface_plasmon_has_its_exact_index_and_loss():
    drude = {"plasma_frequency_hz": 1e15, "linewidth_hz": 1e13}
    metal = 1 - 1e30 / (FREQ_HZ**2 + 1e13j * FREQ_HZ)
    exact = np.sqrt(metal / (metal + 1))
    (mode,) = modes(layers(0.002, slab(-1, 0.5, 1.0, drude=[drude]), length_um=10), 1)
    assert mode.n_eff == pytest.approx(exact.real, abs=2e-5)  # 24 cells to the skin depth
    assert mode.k_eff == pytest.approx(exact.imag, rel=2e-3)
    assert mode.loss_db_per_cm == pytest.approx(4.3429 * 4 * np.pi * mode.k_eff / 1.55e-4, 1e-4)


def test_a_metal_pipe_and_a_conducting_filling_are_exact():
    filling = box([0, 1, 0.4], [9, 1.2, 0.5], 2.0, conductivity_s_per_m=100.0)
    walls = box([0, 1, 0.4], [9, 9, 9], 1.0, pec=True)
    filling["geometry"]["size_um"] = [9, 1.19, 0.39]  # staircased to 1.2 by 0.4
    document = spec([0, 2, 0.8], 0.02, "periodic pec pec", [], [], [walls, filling])
    (mode,) = modes(document, 1)
    across = np.sin(np.pi * 0.01 / 1.2) / 0.01 * 1.55 / (2 * np.pi)
    exact = np.sqrt(2 + 100j / (2 * np.pi * FREQ_HZ * EPS0) - across**2)
    assert complex(mode.n_eff, mode.k_eff) == pytest.approx(exact, abs=1e-9)


def test_a_bent_slab_matches_the_bessel_solution():
    k, inner, outer, core = 2 * np.pi / 1.55, 2.8, 3.2, 1.8

    def mismatch(order, radii):  # at a real order, with the outgoing wave complex
        def slopes(function, derivative, n, r):
            return np.array([function(order, n * k * r), n * derivative(order, n * k * r)])

        bessel = [(special.jv, special.jvp), (special.yv, special.yvp)]
        at_inner, at_outer = (np.transpose([slopes(*f, core, r) for f in bessel]) for r in radii)
        carried = at_outer @ np.linalg.solve(at_inner, slopes(*bessel[0], 1.3, radii[0]))
        leaving = slopes(special.hankel1, special.h1vp, 1.3, radii[1])
        return carried[1] / carried[0] - leaving[1] / leaving[0]

    # The mismatch is analytic, so a polynomial through real orders has its complex root.
    guess = optimize.brentq(lambda m: mismatch(m, (inner, outer)).real, 19.0, 20.2)
    steps = np.linspace(-0.3, 0.3, 9)
    roots = np.roots(np.polyfit(steps, [mismatch(guess + s, (inner, outer)) for s in steps], 6))
    exact = (guess + roots[np.abs(roots).argmin()]) / (3.0 * k)
    background = {"permittivity": 1.3**2}
    guide = box([0, 2, 0], [9, 0.4, 9], core**2)
    document = in_oxide([0, 6, 0], 0.01, [guide], background=background, pml_num_layers=40)
    mode = modes(document, bend_radius_um=3.0)[0]
    assert mode.n_eff == pytest.approx(exact.real, abs=1e-4)  # the straight guide's own error
    assert mode.k_eff == pytest.approx(exact.imag, rel=0.005)


def test_a_mode_keeps_its_sign_and_phase_across_a_band_and_between_solves():
    """Row 8 of the known faults, for an odd mode in a lossy guide."""
    core = box([0, 1.2, 0], [9, 0.8, 9], 8.0, conductivity_s_per_m=300.0)
    layout = lay_out(in_oxide([0, 2.4, 0], 0.02, [core]))

    def solved(freq_hz):
        section = section_for(layout, ModeQuery(wavelength_um=1.55))
        return highest_modes(section, freq_hz, 3)[2]

    assert np.array_equal(solved(FREQ_HZ).e, solved(FREQ_HZ).e)
    band = Band.of(solved(FREQ_HZ), 0.93 * FREQ_HZ, 1.07 * FREQ_HZ)
    for freq_hz in np.linspace(0.93, 1.07, 6) * FREQ_HZ:
        (n_eff, e, _), fresh = band.at(freq_hz), solved(freq_hz)
        assert n_eff == pytest.approx(fresh.n_eff, abs=1e-7)  # the eigensolver's tolerance
        assert np.abs(e - fresh.e).max() < 1e-6 * np.abs(e).max()


def test_saved_fields_carry_one_watt_and_obey_faradays_law():
    answer = solve_modes(strip(), "x", 0, 1.55, 1, save_fields=True)
    saved = np.load(answer.files[0])
    ex, ey, ez, hy, hz = (saved[name][0] for name in ("Ex", "Ey", "Ez", "Hy", "Hz"))
    assert (ey * hz.conj() - ez * hy.conj()).sum().real / 2 * 0.04e-6**2 == pytest.approx(1, 1e-5)
    k = 2 * np.pi / 1.55
    curl = 1j * k * saved["n_eff"][0] * ey[:-1] - np.diff(ex, axis=0) / 0.04
    assert np.abs(curl - 1j * k * ETA0 * hz[:-1]).max() < 1e-5 * np.abs(curl).max()  # float32
    assert saved["Ey_y_um"][0] - saved["Ez_y_um"][0] == pytest.approx(0.02)


def test_a_wafer_below_the_oxide_does_not_hide_the_guide():
    document = strip(size_um=(2.4, 3.0), centre_um=(1.2, 1.8))
    document["structures"].append(slab(-1, 0.5, SILICON))
    assert modes(document)[0].n_eff == pytest.approx(modes(strip())[0].n_eff, abs=1e-6)


@pytest.mark.parametrize(("core", "buffer", "wafer"), [(4, OXIDE, SILICON), (11.4, 9.6, 11.4)])
def test_a_wafer_hides_no_core_however_weak_it_or_its_buffer_is(core, buffer, wafer):
    stack = slab(-1, 3, buffer), slab(3, 3.4, core)
    found = modes(layers(0.04, *stack, slab(-1, 0.52, wafer), length_um=5), 1)
    alone = modes(layers(0.04, *stack, length_um=5), 1)
    assert found[0].n_eff == pytest.approx(alone[0].n_eff, abs=1e-5)


@pytest.mark.parametrize(
    "stack",
    [
        [slab(-1, 3, 10), slab(3, 3.4, 11.6)],
        [slab(-1, 3, 2.25), box([0, 2, 3.8], [9, 2.4, 1.6], 2.7)],
    ],
    ids=["film on InP", "polymer on glass"],
)
def test_a_substrate_that_bears_the_core_is_kept(stack):
    document = spec([0, 4, 6], 0.1, "periodic pec pec", [], [], stack, subpixel=True)
    document["boundaries"]["z"] = "pml"
    whole = modes(document, 1, center_um=(2, 3), size_um=(9, 9))
    assert modes(document, 1)[0].n_eff == whole[0].n_eff


def test_a_metal_film_is_no_buffer():
    gold = {"type": "box", "material": "Au", "y": "[-20, 20] nm"}
    film = {"dimensions": 2, "band": "1.55 um", "background": 1.5, "objects": [gold]}
    short, long = modes(film | {"domain": {"x": "0.3 um", "y": "10 um"}})
    assert 1.5 < long.n_eff < 1.51 < short.n_eff and long.k_eff < short.k_eff / 5


def test_the_slab_of_a_rib_is_not_taken_for_a_guide():
    document = strip()
    document["structures"].append(slab(1.09, 1.2, SILICON))
    assert [mode.label for mode in modes(document, 3)] == ["TE0", None, None]


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ({"center_um": (0.4, 0.4), "size_um": (0.6, 0.6)}, "no-guided-mode"),
        ({"axis": "w"}, "invalid-argument"),
        ({"axis": "y", "position_um": 9.0}, "invalid-argument"),
        ({"wavelength_um": None}, "invalid-argument"),
        ({"wavelength_um": -1.0}, "invalid-argument"),
        ({"num_modes": 0}, "invalid-argument"),
        ({"bend_radius_um": 0.5}, "invalid-argument"),
    ],
)
def test_a_bad_request_gets_a_code_and_a_fix(keys, code):
    with pytest.raises(YeeflowError) as caught:
        solve_modes(strip(), **{"wavelength_um": 1.55} | keys)
    assert (caught.value.issue.id, bool(caught.value.issue.fix)) == (code, True)


@pytest.mark.parametrize("thickness_um", [0.01, 0.005])
def test_the_slow_plasmon_of_a_thin_film_is_not_missed(thickness_um):
    gold = {"type": "box", "material": "Au", "y": [0, f"{thickness_um} um"]}
    film = {"dimensions": 2, "band": "0.6 um", "background": 1.5, "objects": [gold]}
    film["domain"] = {"x": "0.3 um", "y": "6 um"}
    first = solve_modes(film).modes[0]
    metal, k_per_um = index_at("Au", 0.6) ** 2, 2 * np.pi / 0.6

    def mismatch(n):
        inside, outside = np.sqrt(n**2 - metal), np.sqrt(n**2 - 2.25)
        return metal * outside * np.tanh(k_per_um * inside * thickness_um / 2) + 2.25 * inside

    exact = optimize.newton(mismatch, 0.05 / thickness_um + 0.5j)
    assert first.n_eff + 1j * first.k_eff == pytest.approx(exact, rel=0.05)
