"""Runs one of the table's specs in Meep, with the same cells, steps and monitors.

    mpirun -np N python meep_job.py JOB.json OUT.json

It runs in Meep's own environment. Waves are launched by equivalent currents, which are exact at
the centre frequency only, so that is where the flux is reported, in watts.
"""

import json
import sys
import time
from pathlib import Path

import meep as mp
import numpy as np

C_UM, ETA0 = 299792458e6, 376.730313668
job = json.loads(Path(sys.argv[1]).read_bytes())
spec, cells, dl = job["spec"], np.array(job["cells"]), job["spec"]["grid"]["dl_um"]
mirror = np.array(spec.get("symmetry", [0, 0, 0]))
extent = np.where(cells > 1, cells * dl * (1 + abs(mirror)), 0)
origin = np.where(mirror, 0, cells // 2 * dl)  # Meep centres the cell on a node
middle = np.where(mirror | (cells == 1), 0, extent / 2 - origin)
pulse = spec["sources"][0]["source_time"]
f0, tau = pulse["freq0_hz"] / C_UM, C_UM / (2 * np.pi * pulse["fwidth_hz"])
waveform = mp.CustomSource(
    lambda t: np.exp(-((t / tau - 5) ** 2) / 2 - 2j * np.pi * f0 * (t - 5 * tau)),
    end_time=13 * tau,
    center_frequency=f0,
    fwidth=11 / (2 * np.pi * tau),  # lets Meep thin out its Fourier sums, as we do
)
bloch_k = np.array(spec.get("bloch_k_per_um", [0.0, 0.0, 0.0]))


def point(position_um):
    return mp.Vector3(*np.where(cells > 1, np.subtract(position_um, origin), 0))


def plane(axis, position_um, centre=None, size=None):
    across, where, span = [(axis + 1) % 3, (axis + 2) % 3], middle + origin, extent.copy()
    if centre is not None:
        where[across], span[across] = centre, size
    where[axis], span[axis] = position_um, 0
    return {"center": point(where), "size": mp.Vector3(*span)}


def shape(structure):
    g, m = structure["geometry"], structure["medium"]
    lorentz = [*m.get("poles", []), *([m["lorentz"]] if "lorentz" in m else [])]
    poles = [
        kind(
            frequency=p[key] / C_UM,
            gamma=p.get("linewidth_hz", 0) / C_UM,
            sigma=p.get("delta_eps", 1),
        )
        for kind, key, found in [
            (mp.LorentzianSusceptibility, "resonance_frequency_hz", lorentz),
            (mp.DrudeSusceptibility, "plasma_frequency_hz", m.get("drude", [])),
        ]
        for p in found
    ]
    material = mp.Medium(epsilon=m["permittivity"], E_susceptibilities=poles)
    if g["type"] == "polyslab":
        return mp.Prism([point([*v, 0]) for v in g["vertices_um"]], mp.inf, material=material)
    placed = {"center": point(g["center_um"]), "material": material}
    if g["type"] == "box":
        return mp.Block(mp.Vector3(*g["size_um"]), **placed)
    if g["type"] == "sphere":
        return mp.Sphere(g["radius_um"], **placed)
    return mp.Cylinder(g["radius_um"], height=g["length_um"], **placed)


def dipole_sheet(dipoles):
    """One source with a profile, as a Meep user would write it."""
    places = np.array([d["center_um"] for d in dipoles])
    low, high = places.min(axis=0), places.max(axis=0)
    profile = np.reshape(
        [d["amplitude"] for d in dipoles], (*np.round((high - low) / dl + 1).astype(int),)
    )
    where = {"center": point((low + high) / 2), "size": mp.Vector3(*(high - low))}
    return mp.Source(waveform, mp.Ex, amplitude=ETA0 * 1e-6 * dl, amp_data=profile + 0j, **where)


def tfsf_faces(source):
    """J = n × H and M = -n × E on the six faces, for Ex along +z in vacuum."""
    centre, size = np.array(source["center_um"]), np.array(source["size_um"])
    k = 2 / dl * np.arcsin(np.sin(np.pi * f0 * job["dt_s"] * C_UM) * dl / (job["dt_s"] * C_UM))
    for axis, side in np.ndindex(3, 2):
        inward, across = np.eye(3)[axis] * (1 - 2 * side), [(axis + 1) % 3, (axis + 2) % 3]
        where = plane(axis, centre[axis] + (side - 0.5) * size[axis], centre[across], size[across])
        currents = [*np.cross(inward, [0, 1, 0]), *np.cross([1, 0, 0], inward)]
        for field, current in zip(
            [mp.Ex, mp.Ey, mp.Ez, mp.Hx, mp.Hy, mp.Hz], currents, strict=True
        ):
            if current:
                strength = current * np.exp(1j * k * where["center"].z)
                yield mp.Source(
                    waveform,
                    field,
                    amplitude=strength,
                    amp_func=lambda r: np.exp(1j * k * r.z),
                    **where,
                )


def sources():
    source, *others = spec["sources"]
    field = getattr(mp, source["polarization"])
    if others:
        return [dipole_sheet(spec["sources"])]
    if source["type"] == "tfsf_box":
        return list(tfsf_faces(source))
    if source["type"] == "point_dipole":
        moment = (ETA0 if source["polarization"][0] == "E" else 1) * 1e-6 * dl ** (cells > 1).sum()
        places = [np.array(source["center_um"])]
        places += [
            places[0] * (1 - 2 * np.eye(3)[a]) for a in range(3) if mirror[a] and places[0][a]
        ]
        return [mp.Source(waveform, field, point(p), amplitude=moment) for p in places]
    where = plane("xyz".index(source["axis"]), source["position_um"])
    if source["type"] == "mode_source":
        ys = np.arange(cells[1]) * dl - origin[1] - middle[1]
        launch = {
            "amplitude": 2 * source["n_eff"],
            "amp_func": lambda r: complex(np.interp(r.y, ys, source["profile"])),
        }
    else:
        launch = {"amplitude": 2 * np.cos(source.get("angle_theta", 0))}
        launch["amp_func"] = (lambda r: np.exp(1j * bloch_k[0] * r.x)) if bloch_k.any() else None
    return [mp.Source(waveform, field, **launch, **where)]


began = time.perf_counter()
mp.verbosity(0)
faces = [spec["boundaries"][name] for name in "xyz"]
sim = mp.Simulation(
    cell_size=mp.Vector3(*extent),
    dimensions=int((cells > 1).sum()),
    resolution=1 / dl,
    Courant=job["dt_s"] * C_UM / dl,
    geometry=[shape(structure) for structure in spec["structures"]],
    default_material=mp.Medium(epsilon=spec.get("background", {}).get("permittivity", 1)),
    eps_averaging=spec["subpixel"],
    boundary_layers=[
        mp.PML(spec.get("pml_num_layers", 12) * dl, direction=a)
        for a in range(3)
        if faces[a] == "pml"
    ],
    k_point=mp.Vector3(*bloch_k / (2 * np.pi))
    if any(f != "pml" and n > 1 for f, n in zip(faces, cells, strict=True))
    else False,
    symmetries=[mp.Mirror(a, phase=int(mirror[a])) for a in range(3) if mirror[a]],
    ensure_periodicity=False,
    sources=sources(),
)
planes, volumes = {}, []
for monitor in spec["monitors"]:
    freqs = np.array(monitor["freqs_hz"]) / C_UM
    if monitor["type"] == "flux":
        axis = "xyz".index(monitor["axis"])
        where = plane(
            axis, monitor["position_um"], monitor.get("center_um"), monitor.get("size_um")
        )
        planes[monitor["name"]] = sim.add_flux(freqs, mp.FluxRegion(direction=axis, **where))
    else:
        fields = [getattr(mp, name) for name in monitor["fields"]]
        where = {"center": point(monitor["center_um"]), "size": mp.Vector3(*monitor["size_um"])}
        volumes.append(
            (sim.add_dft_fields(fields, freqs, yee_grid=True, **where), fields, len(freqs))
        )
sim.run(until=0)  # sets up the fields and the monitors
ready = time.perf_counter()
for _ in range(job["steps"]):
    sim.fields.step()
stepped = time.perf_counter()
for volume, fields, count in volumes:
    for field, n in np.ndindex(len(fields), count):
        sim.get_dft_array(volume, fields[field], n)
spectrum = tau * np.sqrt(np.pi / 2) * (2 if bloch_k.any() else 1)
to_watts = np.pi / spectrum**2 / ETA0 * 1e-12 * dl ** (cells == 1).sum()
spectra = {name: mp.get_fluxes(found) for name, found in planes.items()}
if mp.am_master():
    watts = {name: values[len(values) // 2] * to_watts for name, values in spectra.items()}
    Path(sys.argv[2]).write_text(
        json.dumps({"watts": watts, "setup_s": ready - began, "step_s": stepped - ready})
    )
