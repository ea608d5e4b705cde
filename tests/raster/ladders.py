"""Errors of solves against exact answers, mesh by mesh."""

import math

import numpy as np
from scipy import special

from tests.raster.scenes import DRUDE, FREQ_HZ, LORENTZ, PULSE, box, cylinder, spec, sphere
from yeeflow.results.harmonic_inversion import find_modes
from yeeflow.schemas.constants import C0, ETA0, UM
from yeeflow.schemas.spec import load_simulation
from yeeflow.solver.solve import solve

SLABS = {  # medium, its permittivity at FREQ_HZ, thickness
    "dielectric": ({"permittivity": 6.0}, 6.0, 0.233),
    "Lorentz": (LORENTZ, 2 + 3 * 25e28 / (25e28 - FREQ_HZ**2 - 2e13j * FREQ_HZ), 0.233),
    "Drude": (DRUDE, 1.5 - 64e28 / (FREQ_HZ**2 + 3e13j * FREQ_HZ), 0.071),
}
TILT = math.radians(35)
DISK_RADIUS_UM, DISK_HZ = 0.807, 226.222624e12  # the m = 6 mode at a permittivity of 6.25
SPHERE_RADIUS_UM, SPHERE_FREQS_HZ = 0.352, np.linspace(160e12, 240e12, 9)


def meshes(coarsest_um, rungs):
    return [coarsest_um / 2 ** (k / 2) for k in range(rungs)]


def order(meshes_um, errors):
    return np.polyfit(np.log(meshes_um), np.log(np.abs(errors)), 1)[0]


def run(document):
    return solve(load_simulation(document)).monitors


def dipole(centre, polarization, pulse=PULSE):
    return {
        "type": "point_dipole",
        "center_um": centre,
        "polarization": polarization,
        "source_time": pulse,
    }


def slab_transmission(structures, polarisation, dl, method):
    """The power behind the structures, lit at 35 degrees by a sheet of current."""
    k_per_um = 2 * np.pi * FREQ_HZ / C0 * UM * math.sin(TILT)
    document = spec(
        structures,
        (dl, dl, 1.2 + 40 * dl),
        dl,
        method,
        ["bloch", "periodic", "pml"],
        pml_num_layers=20,
        bloch_k_per_um=[k_per_um, 0, 0],
        run={"run_time_s": 2e-13, "shutoff": 0.0, "courant": 0.9},
        sources=[
            dipole(
                [0, 0, 22 * dl], {"s": "Ey", "p": "Ex"}[polarisation], PULSE | {"fwidth_hz": 1.5e13}
            )
        ],
        monitors=[
            {
                "type": "flux",
                "name": "T",
                "axis": "z",
                "position_um": 1.1 + 20 * dl,
                "freqs_hz": [FREQ_HZ],
            }
        ],
    )
    return run(document)["T"].watts[0]


def slab_errors(name, polarisation, dl, method="contour", offsets=5):
    """Of the transmittance, as each face moves through a cell."""
    medium, eps, thickness = SLABS[name]
    places = (np.arange(offsets) + 0.3) / offsets
    thickness = thickness + dl * (places[np.arange(offsets) * 2 % offsets] - 0.5)
    kz = np.sqrt(eps - math.sin(TILT) ** 2 + 0j)
    ratio = kz / math.cos(TILT) / (eps if polarisation == "p" else 1)
    phase = 2 * np.pi * FREQ_HZ / C0 * UM * thickness * kz
    exact = abs(np.cos(phase) - 0.5j * (ratio + 1 / ratio) * np.sin(phase)) ** -2
    starts = dl * (20 + round(0.5 / dl) + places)
    slabs = [
        [box((-1, -1, z), (1, 1, z + d), medium)] for z, d in zip(starts, thickness, strict=True)
    ]
    empty, *powers = (slab_transmission(s, polarisation, dl, method) for s in [[], *slabs])
    return np.array(powers) / empty - exact


def slab_error(name, polarisation, dl):
    return np.sqrt(np.mean(slab_errors(name, polarisation, dl) ** 2))


def disk_error(dl, method, radius_um=DISK_RADIUS_UM):
    """Relative, of a whispering-gallery mode's frequency."""
    exact_hz, pulse = DISK_HZ * DISK_RADIUS_UM / radius_um, PULSE | {"freq0_hz": DISK_HZ}
    probe = {"type": "field_time", "name": "probe", "center_um": [1.37, 2.01, 0], "fields": ["Hz"]}
    document = spec(
        [cylinder((2.01, 2.01, 0), radius_um, 10, 6.25)],
        (4, 4, dl),
        dl,
        method,
        ["pml", "pml", "periodic"],
        run={"run_time_s": 4e-13, "shutoff": 0.0, "courant": 0.9},
        sources=[dipole([2.67, 2.01, 0], "Hz", pulse)],
        monitors=[probe],
    )
    trace = run(document)["probe"]
    times_s = trace.steps * 0.9 * dl * UM / C0 / math.sqrt(2)
    late = times_s > 1.3e-13
    modes = find_modes(times_s[late], trace.values[late, 0], exact_hz, 0.04 * exact_hz)
    return modes[0].frequency_hz / exact_hz - 1


def disk_errors_over_radii(dl, method):
    return [disk_error(dl, method, DISK_RADIUS_UM + dl * k / 10) for k in range(-5, 5)]


def mie_cross_section_um2(index):
    n = np.arange(1, 12)[:, None]
    x = 2 * np.pi * SPHERE_FREQS_HZ / C0 * UM * SPHERE_RADIUS_UM

    def riccati(bessel, z):
        return np.array([z * bessel(n, z), bessel(n, z) + z * bessel(n, z, derivative=True)])

    outer, inner = riccati(special.spherical_jn, x), riccati(special.spherical_jn, index * x)
    wave = outer + 1j * riccati(special.spherical_yn, x)
    a, b = (
        (m * inner[0] * outer[1] - outer[0] * inner[1])
        / (m * inner[0] * wave[1] - wave[0] * inner[1])
        for m in (index, 1 / index)
    )
    return (
        2 * np.pi * (SPHERE_RADIUS_UM / x) ** 2 * ((2 * n + 1) * (abs(a) ** 2 + abs(b) ** 2)).sum(0)
    )


def sphere_error(dl, method="tensor_full"):
    """The worst relative error of the scattering cross-section."""
    lit, around = round(0.42 / dl) + 1, round(0.48 / dl) + 2  # half widths, in cells
    middle = (around + 16) * dl
    window = {"center_um": [middle] * 2, "size_um": [2 * around * dl] * 2}
    planes = {
        (axis, sign): {"type": "flux", "name": f"{axis}{sign}", "axis": axis, **window}
        | {"position_um": middle + sign * around * dl, "freqs_hz": SPHERE_FREQS_HZ.tolist()}
        for axis in "xyz"
        for sign in (-1, 1)
    }
    wave = {"type": "tfsf_box", "axis": "z", "direction": "+", "polarization": "Ex"}
    wave |= {"center_um": [middle] * 3, "size_um": [2 * lit * dl] * 3}
    document = spec(
        [sphere([middle] * 3, SPHERE_RADIUS_UM)],
        [2 * middle] * 3,
        dl,
        method,
        "pml",
        run={"run_time_s": 1.1e-13, "shutoff": 0.0},
        sources=[wave | {"source_time": PULSE | {"fwidth_hz": 3e13}}],
        monitors=list(planes.values()),
    )
    spectra = run(document)
    watts = sum(sign * spectra[plane["name"]].watts for (_, sign), plane in planes.items())
    return np.abs(watts * 2 * ETA0 / UM**2 / mie_cross_section_um2(2.0) - 1).max()
