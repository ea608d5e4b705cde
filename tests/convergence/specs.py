"""Small specs for the tests of studies, with their exact answers."""

import numpy as np

from benchmarks.studies import exact

C0_UM = 299792458e6
FREQS_HZ = [2.1e14, 1.9e14, 2e14]  # not in order, on purpose
TRANSMISSION = {"kind": "flux", "terms": {"T": 1}, "normalize": "incident"}
AT_200_THZ = TRANSMISSION | {"freq_hz": 2e14}
PULSE = {"type": "gaussian_pulse", "freq0_hz": 2e14, "fwidth_hz": 3e13}
EPS, THICKNESS_UM = 6.25, 0.4338


def box(centre, size, **medium):
    return {"geometry": {"type": "box", "center_um": centre, "size_um": size}, "medium": medium}


def flux(name, position_um, axis="z", **more):
    plane = {"axis": axis, "position_um": position_um, "freqs_hz": FREQS_HZ}
    return {"type": "flux", "name": name, **plane, **more}


def dipole(centre, polarization, amplitude=1.0):
    place = {"center_um": centre, "polarization": polarization, "amplitude": amplitude}
    return {"type": "point_dipole", **place, "source_time": PULSE}


def slab(dl_um=0.02, **changes):
    wave = {"axis": "z", "direction": "+", "position_um": 0.7, "polarization": "Ex"}
    return {
        "size_um": [dl_um, dl_um, 2.6],
        "grid": {"type": "uniform", "dl_um": dl_um},
        "run": {"run_time_s": 3e-13},
        "structures": [box([0, 0, 1.3196], [9, 9, THICKNESS_UM], permittivity=EPS)],
        "boundaries": {"x": "periodic", "y": "periodic", "z": "pml"},
        "sources": [{"type": "plane_wave", **wave, "source_time": PULSE}],
        "monitors": [flux("R", 0.5), flux("T", 2.0)],
    } | changes


def transmittance(freqs_hz, layers=((EPS, THICKNESS_UM),)):
    return np.array([exact.stack(layers, 2 * np.pi * f / C0_UM)[1] for f in np.ravel(freqs_hz)])


def line_current(dl_um=0.04, amplitude=1.0, **changes):
    """A 2D dipole in a closed flux box; nothing lies on the grid."""
    window = {"center_um": [1.013, 0.0], "size_um": [0.7, 1.0]}
    turned = {key: pair[::-1] for key, pair in window.items()}
    return {
        "size_um": [2.0, 2.0, dl_um],
        "grid": {"type": "uniform", "dl_um": dl_um},
        "run": {"run_time_s": 1e-13},
        "pml_num_layers": round(0.32 / dl_um),
        "boundaries": {"x": "pml", "y": "pml", "z": "periodic"},
        "sources": [dipole([0.987, 1.031, 0], "Ez", amplitude)],
        "monitors": [
            *(flux(f"x{i}", 0.663 + 0.7 * i, "x", **window) for i in (0, 1)),
            *(flux(f"y{i}", 0.663 + 0.7 * i, "y", **turned) for i in (0, 1)),
        ],
    } | changes


BOX_POWER = {"kind": "flux", "terms": {"x0": -1, "x1": 1, "y0": -1, "y1": 1}, "freq_hz": 2e14}


def cavity(length_um=6.037, **changes):
    """Vacuum between two conducting walls, with modes at whole multiples of c/2L."""
    probe = {"type": "field_time", "name": "probe", "center_um": [0, 0, 0.41], "fields": ["Ex"]}
    return {
        "size_um": [0.001, 0.001, length_um],
        "grid": {"type": "uniform", "dl_um": 0.001},
        "run": {"run_time_s": 6e-13, "courant": 0.5},
        "boundaries": {"x": "periodic", "y": "periodic", "z": "pec"},
        "sources": [dipole([0, 0, 0.33], "Ex")],
        "monitors": [probe],
    } | changes


def resonance(near_hz, quantity="frequency_hz"):
    probe = {"monitor": "probe", "field": "Ex"}
    return {"kind": "resonance", **probe, "near_hz": near_hz, "quantity": quantity}
