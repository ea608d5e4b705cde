"""Runs one of the table's specs in openEMS: dielectric boxes, one Ey dipole, flux planes across x.

    /usr/bin/python3 openems_job.py JOB.json OUT.json

Its source has another waveform and strength, so only the ratio of its fluxes can be compared.
"""

import json
import sys
from pathlib import Path

import h5py
import numpy as np

np.float = float  # Debian's build still uses the alias
from CSXCAD import ContinuousStructure  # noqa: E402
from openEMS import openEMS  # noqa: E402

job, out = json.loads(Path(sys.argv[1]).read_bytes()), Path(sys.argv[2])
spec, dl = job["spec"], job["spec"]["grid"]["dl_um"]
size, (source,) = np.array(job["cells"]) * dl, spec["sources"]
solver, scene = (
    openEMS(NrTS=job["steps"], EndCriteria=0, TimeStep=job["dt_s"]),
    ContinuousStructure(),
)
solver.SetCSX(scene)
solver.SetGaussExcite(source["source_time"]["freq0_hz"], 3 * source["source_time"]["fwidth_hz"])
solver.SetBoundaryCond(["PML_12"] * 6)
scene.GetGrid().SetDeltaUnit(1e-6)
for name, count in zip("xyz", job["cells"], strict=True):
    scene.GetGrid().SetLines(name, np.arange(count + 1) * dl)
scene.AddMaterial("around", epsilon=spec["background"]["permittivity"]).AddBox([0, 0, 0], size)
for n, structure in enumerate(spec["structures"]):
    centre, half = (
        np.array(structure["geometry"]["center_um"]),
        np.array(structure["geometry"]["size_um"]) / 2,
    )
    material = scene.AddMaterial(f"box{n}", epsilon=structure["medium"]["permittivity"])
    material.AddBox(centre - half, centre + half, priority=n + 1)
reach = np.array([0.1, 0.6, 0.1]) * dl
scene.AddExcitation("dipole", 0, [0, 1, 0]).AddBox(
    source["center_um"] - reach, source["center_um"] + reach
)
for monitor in spec["monitors"]:
    for field, kind in (("E", 10), ("H", 11)):
        dump = scene.AddDump(
            monitor["name"] + field,
            dump_type=kind,
            dump_mode=1,
            file_type=1,
            frequency=monitor["freqs_hz"],
        )
        dump.AddBox([monitor["position_um"], 0, 0], [monitor["position_um"], *size[1:]])
folder = out.parent / "openems"
solver.Run(str(folder), cleanup=True, numThreads=job["threads"])


def phasors(monitor, field):
    with h5py.File(folder / f"{monitor['name']}{field}.h5") as file:
        stem = f"FieldData/FD/f{len(monitor['freqs_hz']) // 2}"
        return file[stem + "_real"][()].astype(float) + 1j * file[stem + "_imag"][()]


def flux(monitor):
    e, h = phasors(monitor, "E"), phasors(monitor, "H").conj()
    return float((e[1] * h[2] - e[2] * h[1]).real.sum())


out.write_text(
    json.dumps({"watts": {monitor["name"]: flux(monitor) for monitor in spec["monitors"]}})
)
