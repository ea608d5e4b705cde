"""Small builders of wire specs, and a direct way to solve them."""

import numpy as np

from yeeflow.raster.checks import engine_issues
from yeeflow.schemas.canonical import for_execution
from yeeflow.schemas.constants import C0
from yeeflow.schemas.spec import load_simulation
from yeeflow.solver.solve import solve

F0 = 2e14
BAND = np.linspace(1.7e14, 2.3e14, 7).tolist()


def run(spec, device="cpu"):
    sim = for_execution(load_simulation(spec))
    assert [found.message for found in engine_issues(sim) if found.severity == "error"] == []
    return solve(sim, device)


def spec(size_um, dl_um, faces, sources, monitors, structures=(), run=None, **keys):
    """`faces` names the boundaries of x, y and z, with spaces between."""
    return {
        "size_um": [size or dl_um for size in size_um],
        "grid": {"type": "uniform", "dl_um": dl_um},
        "run": run or {"run_time_s": 2e-12},
        "boundaries": dict(zip("xyz", faces.split(), strict=True)),
        "structures": list(structures),
        "sources": list(sources),
        "monitors": list(monitors),
        **keys,
    }


def line(length_um, dl_um, *args, **keys):
    """A 1D run along z."""
    return spec([0, 0, length_um], dl_um, "periodic periodic pml", *args, **keys)


def pulse(freq0_hz=F0, fwidth_hz=3e13, **keys):
    return {"type": "gaussian_pulse", "freq0_hz": freq0_hz, "fwidth_hz": fwidth_hz, **keys}


def dipole(center_um, polarization, time=None, **keys):
    place = {"center_um": list(center_um), "polarization": polarization}
    return {"type": "point_dipole", **place, "source_time": time or pulse(), **keys}


def plane_wave(position_um, polarization="Ex", time=None, axis="z", direction="+", **keys):
    place = {"axis": axis, "direction": direction, "position_um": position_um}
    wave = {"polarization": polarization, "source_time": time or pulse()}
    return {"type": "plane_wave", **place, **wave, **keys}


def tfsf(center_um, size_um, polarization="Ex", axis="z", direction="+"):
    place = {"axis": axis, "direction": direction, "center_um": center_um, "size_um": size_um}
    return {"type": "tfsf_box", **place, "polarization": polarization, "source_time": pulse()}


def flux(name, position_um, axis="z", freqs_hz=BAND, **window):
    place = {"axis": axis, "position_um": position_um}
    return {"type": "flux", "name": name, **place, "freqs_hz": list(freqs_hz), **window}


def flux_box(low_um, high_um, freqs_hz=BAND, prefix=""):
    centre, size = np.add(low_um, high_um) / 2, np.subtract(high_um, low_um)
    return [
        flux(
            f"{prefix}{'xyz'[a]}_{side}",
            corner[a],
            "xyz"[a],
            freqs_hz,
            center_um=[centre[(a + 1) % 3], centre[(a + 2) % 3]],
            size_um=[size[(a + 1) % 3], size[(a + 2) % 3]],
        )
        for a in range(3)
        for side, corner in (("lo", low_um), ("hi", high_um))
    ]


def outflow(recording, prefix=""):
    signs = {f"{prefix}{a}_{side}": s for a in "xyz" for side, s in (("lo", -1), ("hi", 1))}
    return sum(
        signs[name] * data.watts for name, data in recording.monitors.items() if name in signs
    )


def probe(name, center_um, *fields, **keys):
    return {
        "type": "field_time",
        "name": name,
        "center_um": list(center_um),
        "fields": list(fields),
        **keys,
    }


def phasor(name, center_um, *fields, size_um=(0, 0, 0), freqs_hz=BAND, **keys):
    place = {"center_um": list(center_um), "size_um": list(size_um)}
    return {
        "type": "field_dft",
        "name": name,
        **place,
        "fields": list(fields),
        "freqs_hz": list(freqs_hz),
        **keys,
    }


def snapshot(name, *fields, **keys):
    return {"type": "field_snapshot", "name": name, "fields": list(fields), **keys}


def box(center_um, size_um, permittivity, **medium):
    geometry = {"type": "box", "center_um": list(center_um), "size_um": list(size_um)}
    return {"geometry": geometry, "medium": {"permittivity": permittivity, **medium}}


def slab(low_um, high_um, permittivity, **medium):
    return box([0, 0, (low_um + high_um) / 2], [99, 99, high_um - low_um], permittivity, **medium)


def sphere(center_um, radius_um, permittivity, **medium):
    geometry = {"type": "sphere", "center_um": list(center_um), "radius_um": radius_um}
    return {"geometry": geometry, "medium": {"permittivity": permittivity, **medium}}


def guide_mode(freq_hz, places_um):
    """The TE mode of a slab of index 2.5 and 0.3 µm in vacuum, centred on 0."""
    k = 2e-6 * np.pi * freq_hz / C0

    def numbers(n):
        return k * np.sqrt(6.25 - n**2), k * np.sqrt(n**2 - 1)

    trials = np.linspace(1.01, 2.49, 10_000)
    n_eff = np.interp(0, np.arctan2(*numbers(trials)[::-1]) - 0.15 * numbers(trials)[0], trials)
    inside, outside = numbers(n_eff)
    beyond = (np.abs(places_um) - 0.15).clip(0)
    return n_eff, (
        np.cos(inside * places_um.clip(-0.15, 0.15)) * np.exp(-outside * beyond)
    ).tolist()
