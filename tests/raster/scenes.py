"""Small scenes for the raster's tests, and ways to read its answer."""

import numpy as np

from yeeflow.raster.rasterise import rasterise
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.spec import load_simulation

FREQ_HZ = 2e14
PULSE = {"type": "gaussian_pulse", "freq0_hz": FREQ_HZ, "fwidth_hz": 2e13}
LORENTZ = {
    "permittivity": 2.0,
    "lorentz": {"resonance_frequency_hz": 5e14, "delta_eps": 3.0, "linewidth_hz": 2e13},
}
DRUDE = {"permittivity": 1.5, "drude": [{"plasma_frequency_hz": 8e14, "linewidth_hz": 3e13}]}
PEC = {"permittivity": 1.0, "pec": True}


def structure(medium, **geometry):
    medium = medium if isinstance(medium, dict) else {"permittivity": medium}
    return {"geometry": geometry, "medium": medium}


def box(lo, hi, medium=4.0):
    lo, hi = np.array(lo, float), np.array(hi, float)
    return structure(
        medium, type="box", center_um=((lo + hi) / 2).tolist(), size_um=(hi - lo).tolist()
    )


def sphere(centre, radius, medium=4.0):
    return structure(medium, type="sphere", center_um=list(centre), radius_um=radius)


def cylinder(centre, radius, length, medium=4.0, axis="z", **more):
    size = {"radius_um": radius, "length_um": length}
    return structure(medium, type="cylinder", axis=axis, center_um=list(centre), **size, **more)


def polygon(vertices, bounds, medium=4.0, axis="z", **more):
    outline = {"vertices_um": np.array(vertices, float).tolist(), "slab_bounds_um": list(bounds)}
    return structure(medium, type="polyslab", axis=axis, **outline, **more)


def spec(structures, size=(1.0, 1.2, 0.8), dl=0.05, method="contour", faces="periodic", **more):
    faces = [faces] * 3 if isinstance(faces, str) else faces
    return {
        "size_um": list(size),
        "grid": {"type": "uniform", "dl_um": dl},
        "run": {"n_steps": 1},
        "boundaries": dict(zip("xyz", faces, strict=True)),
        "subpixel": method is not None,
        "subpixel_method": method or "contour",
        "structures": list(structures),
        **more,
    }


def media_of(document, **options):
    sim = load_simulation(document)
    return rasterise(sim, Grid.of(sim), **options)


def permittivity(media, freq_hz=FREQ_HZ):
    """eps(f) of every sample, (3, nx, ny, nz), with those in series worked out."""
    table, series = media.mixtures.permittivity_at(freq_hz), media.series
    eps = table[np.array(media.rows)]
    inverse, where = np.zeros_like(eps), (series.component, *series.cell.T)
    np.add.at(inverse, where, series.weight / table[series.row])
    eps[where] = 1 / inverse[where]
    return eps if eps.imag.any() else eps.real


def eps_of(structures, **options):
    return permittivity(media_of(spec(structures, **options)))


def lopsided():
    """One of each shape, overlapping and with nothing symmetric about them."""
    return [
        box((0.12, 0.2, 0.07), (0.83, 0.675, 0.3), 2.0),
        sphere((0.41, 0.52, 0.38), 0.21, 12.0),
        cylinder(
            (0.6, 0.8, 0.4), 0.27, 0.33, 6.0, inner_radius_um=0.1, angle_start=0.4, angle_stop=4
        ),
        polygon([(0.1, 0.1), (0.5, 0.1), (0.62, 0.6), (0.3, 0.35)], (0.85, 1.07), 3.0, axis="y"),
        polygon([(0.2, 0.5), (0.6, 0.5), (0.4, 0.7)], (0.6, 0.83), 5.0, "x", sidewall_angle=0.2),
    ]
