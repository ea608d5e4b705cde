"""The splitter and the grating coupler in Meep, at 1.55 µm. It runs in Meep's own environment.

    python meep_job.py splitter|grating_coupler PIXELS_PER_UM JOB.json

It prints the power that reaches one output, over the power that enters.
"""

import json
import sys
from pathlib import Path

import meep as mp
import numpy as np

V, FREQ = mp.Vector3, 1 / 1.55
resolution, job = float(sys.argv[2]), json.loads(Path(sys.argv[3]).read_bytes())
silicon, oxide = mp.Medium(index=job["silicon"]), mp.Medium(index=job["oxide"])
mp.verbosity(0)


def simulation(low, high, layers_um, geometry, plane, parity, **keys):
    pulse = mp.GaussianSource(FREQ, fwidth=0.4)
    behind = plane | {"center": plane["center"] - V(0.3)}
    return mp.Simulation(
        cell_size=high - low,
        geometry_center=(low + high) / 2,
        resolution=resolution,
        geometry=geometry,
        default_material=oxide,
        boundary_layers=[mp.PML(layers_um)],
        sources=[mp.EigenModeSource(pulse, eig_parity=parity, **behind)],
        **keys,
    )


def forward_power(sim, monitor, parity):
    return abs(sim.get_eigenmode_coefficients(monitor, [1], eig_parity=parity).alpha[0, 0, 0]) ** 2


def splitter():
    outlines = [[V(x, y, -0.11) for x, y in outline] for outline in job["outlines"]]
    geometry = [mp.Prism(outline, 0.22, material=silicon) for outline in outlines]
    for x, y in ((-1.3, 0), (5.3, 0.7), (5.3, -0.7)):
        geometry.append(mp.Block(V(2.2, 0.5, 0.22), center=V(x, y), material=silicon))
    entrance = {"center": V(-0.3), "size": V(0, 2, 1.4)}
    mirrors = [mp.Mirror(mp.Y, -1), mp.Mirror(mp.Z)]
    even = mp.ODD_Y + mp.EVEN_Z
    corners = V(-1.4, -2.2, -1.2), V(5.2, 2.2, 1.2)
    sim = simulation(*corners, 0.5, geometry, entrance, even, symmetries=mirrors)
    planes = entrance, {"center": V(4.3, 0.85), "size": V(0, 1.6, 1.4)}
    first, last = (sim.add_mode_monitor(FREQ, 0, 1, mp.ModeRegion(**plane)) for plane in planes)
    sim.run(until_after_sources=40)
    return forward_power(sim, last, mp.EVEN_Z) / forward_power(sim, first, even)


def grating_coupler():
    geometry = [
        mp.Block(V(mp.inf, 4, mp.inf), center=V(0, -4), material=silicon),
        mp.Block(V(mp.inf, 0.22, mp.inf), center=V(0, 0.11), material=silicon),
    ]
    # Meep smooths a face rightly only if no other lies near it, so blocks are endless along z.

    for n in range(20):
        geometry.append(
            mp.Block(V(0.315, 0.7, mp.inf), center=V(0.1575 + 0.63 * n, 0.5), material=oxide)
        )
    entrance = {"center": V(-1, 0.11), "size": V(0, 2)}
    sim = simulation(V(-7, -3.4), V(17, 2.6), 1.0, geometry, entrance, mp.ODD_Z)
    guide = sim.add_mode_monitor(FREQ, 0, 1, mp.ModeRegion(**entrance))
    line = {"center": V(5, 1.2), "size": V(21.8)}
    above = sim.add_dft_fields([mp.Ez], FREQ, 0, 1, **line)
    sim.run(until_after_sources=120)
    x = np.array(sim.get_array_metadata(dft_cell=above)[0]) - 4.5
    angle, step = np.radians(10), x[1] - x[0]
    tilt = 2 * np.pi * FREQ * job["oxide"] * np.sin(angle)
    beam = np.exp(-((x * np.cos(angle) / 5.2) ** 2) + 1j * tilt * x)
    overlap = abs(np.vdot(beam, sim.get_dft_array(above, mp.Ez, 0))) ** 2 / np.vdot(beam, beam).real
    return overlap * step * job["oxide"] * np.cos(angle) / forward_power(sim, guide, mp.ODD_Z)


power = {"splitter": splitter, "grating_coupler": grating_coupler}[sys.argv[1]]()
print(f"power {power}")
