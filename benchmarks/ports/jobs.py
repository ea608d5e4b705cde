"""The example Scenes with ports, each beside an answer found in another way."""

from pathlib import Path

import numpy as np
from scipy import optimize

from benchmarks.studies.in_process import solved
from yeeflow.agent_tools import solve_modes
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.ports.network import Network
from yeeflow.photonics.scene.loading import load_scene
from yeeflow.results.result import Result
from yeeflow.schemas.constants import C0, UM

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name, **numerics):
    scene = load_scene(EXAMPLES / f"{name}.json")
    return scene.changed(numerics=scene.document.get("numerics", {}) | numerics)


def s_matrix(spec, cache, ports=None):
    """The Network and S[f, out, in], solved in this process."""
    network = Network.of(lay_out(spec), ports)
    results = [Result(solved(network.simulation(drive), cache)) for drive in network.drives]
    return network, network.matrix(results)


def wavelengths_um(scene):
    return C0 / UM / np.array(scene.band)


def straight_guide(scene, cache):
    _, s = s_matrix(scene, cache)
    middle = len(s) // 2
    wavelength_um = wavelengths_um(scene)[middle]
    n_eff = solve_modes(scene, wavelength_um=wavelength_um, num_modes=1).modes[0].n_eff
    phase_rad = 2 * np.pi * n_eff * scene.parameter("length")[0] / wavelength_um
    return {
        "transmission error": np.abs(np.abs(s[:, 1, 0]) ** 2 - 1).max(),
        "reflection, dB": 20 * np.log10(np.abs(s[:, 0, 0]).max()),
        "phase over that of n_eff": 1
        + np.angle(s[middle, 1, 0] / np.exp(1j * phase_rad)) / phase_rad,
    }


def splitter(scene, cache):
    _, s = s_matrix(scene, cache)
    return {
        "power in each arm": abs(s[len(s) // 2, 1, 0]) ** 2,
        "reciprocity error": np.abs(s - s.transpose(0, 2, 1)).max(),
        "largest singular value": np.linalg.matrix_norm(s, ord=2).max(),
    }


def coupler(scene, cache, lengths_um=(1.0, 4.0)):
    """The bends couple alike at both lengths, so the difference is the straight part's."""
    angles = []
    for length_um in lengths_um:
        _, s = s_matrix(scene.with_parameters({"length": length_um}), cache, ["in"])
        angles.append(np.arctan2(*np.abs(s[len(s) // 2, [2, 1], 0])))
    wavelength_um = wavelengths_um(scene)[len(s) // 2]
    even, odd = (
        solve_modes(half, "x", 0.0, wavelength_um, 1).modes[0].n_eff
        for kind in ("electric", "magnetic")
        for half in [scene.changed(mirrors=scene.document["mirrors"] | {"y": kind})]
    )
    return {
        "beat length, µm": np.pi / 2 * np.diff(lengths_um).item() / np.diff(angles).item(),
        "from the supermodes": wavelength_um / (2 * (even - odd)),
    }


def ring(scene, cache):
    _, s = s_matrix(scene, cache)
    # 1/T is a parabola round each resonance.
    peaks_hz = _minima(np.array(scene.band), 1 / np.abs(s[:, 2, 0]) ** 2)
    radius_um = scene.parameter("radius")[0]
    one_side = scene.changed(objects=scene.document["objects"][:1], ports=[], port_symmetries=[])
    window = {"center_um": (radius_um + 1, 0), "size_um": (5, 1), "bend_radius_um": radius_um}
    mode = solve_modes(one_side, "x", 0, C0 / UM / peaks_hz.mean(), 1, **window).modes[0]
    return {
        "free spectral range, THz": np.diff(peaks_hz).mean() / 1e12,
        "from the group index": C0 / (2 * np.pi * radius_um * UM * mode.group_index) / 1e12,
    }


def grating_coupler(scene, cache):
    _, s = s_matrix(scene, cache)
    wavelengths, level_db = wavelengths_um(scene), 20 * np.log10(np.abs(s[:, 1, 0]))
    peak_um = _minima(wavelengths, -level_db)[0]
    h_um, etch_um, period_um = (scene.parameter(name)[0] / 1e3 for name in ("h", "etch", "period"))
    fill = scene.parameter("fill")[0]
    n_eff = fill * _slab_index(h_um, peak_um) + (1 - fill) * _slab_index(h_um - etch_um, peak_um)
    return {
        "peak, dB": level_db.max(),
        "at 1.55 µm, dB": np.interp(1.55, wavelengths[::-1], level_db[::-1]),
        "peak wavelength, µm": peak_um,
        "grating equation's angle, deg": np.degrees(
            np.arcsin((n_eff - peak_um / period_um) / 1.444)
        ),
        "reciprocity error": np.abs(s[:, 0, 1] - s[:, 1, 0]).max(),
    }


def _minima(x, y):
    """Of the parabola through each local minimum and its neighbours."""
    lowest = np.flatnonzero((y[1:-1] < y[:-2]) & (y[1:-1] < y[2:])) + 1
    fits = [np.polynomial.Polynomial.fit(x[i - 1 : i + 2], y[i - 1 : i + 2], 2) for i in lowest]
    return np.array([fit.deriv().roots()[0] for fit in fits])


def _slab_index(thickness_um, wavelength_um, core=3.476, cladding=1.444):
    def mismatch(n):
        inside, outside = np.sqrt([core**2 - n**2, n**2 - cladding**2])
        return np.pi * thickness_um / wavelength_um * inside - np.arctan2(outside, inside)

    return optimize.brentq(mismatch, cladding, core)
