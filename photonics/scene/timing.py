"""A pulse that covers the band, and how long a run may last."""

import math
from typing import Any

import numpy as np

from yeeflow.photonics.materials.media import STEPS_PER_PERIOD
from yeeflow.photonics.refinement import FIRST_LEVEL, Refinement
from yeeflow.photonics.scene.draft import Draft
from yeeflow.photonics.scene.mesh import Mesh
from yeeflow.photonics.scene.waves import Launch
from yeeflow.raster.tilted import ROOMY_COURANT
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.wire import GaussianPulse

COURANT = 0.99
CROSSINGS, PERIODS = 30, 300  # of the cap; most runs stop long before it
DFT_SHUTOFF = 1e-4


def pulse_for(draft: Draft, launches: list[Launch]) -> GaussianPulse:
    """As short as may be, but quiet at zero frequency and where an oblique wave grazes."""
    low_hz, high_hz = draft.palette.band_hz
    middle_hz, half_hz = draft.palette.middle_hz, (high_hz - low_hz) / 2
    sine = max((abs(math.sin(launch.wave.angle)) for launch in launches), default=0)
    width_hz = min(max(half_hz / 1.5, middle_hz / 10), middle_hz * (1 - sine) / 5)
    width_hz = max(width_hz, half_hz / 2.5)
    odd = width_hz > middle_hz / 6  # an odd pulse leaves no charge behind
    return GaussianPulse(freq0_hz=middle_hz, fwidth_hz=width_hz, phase=math.pi / 2 * odd)


def run_for(
    draft: Draft, mesh: Mesh, pulse: GaussianPulse, courant: float, rung: Refinement | None
) -> dict[str, Any]:
    numerics = draft.scene.numerics
    media = {draft.background, *(solid.medium for solid in draft.solids)}
    index = max(min(draft.palette.index(medium).real, 4.5) for medium in media)
    # The cap follows the Scene's own lengths, so that it is the same on every mesh.
    lengths = [np.ptp(draft.finite_ends_um(a) or [0]) + draft.wavelength_um for a in draft.axes]
    lengths = np.minimum(
        lengths, 2 * np.ptp(mesh.interior[: draft.dimensions], axis=1) + draft.wavelength_um
    )
    crossing_s = index * math.hypot(*lengths) * UM / C0
    time_s = (
        numerics.run_time or 13 * pulse.width_s + CROSSINGS * crossing_s + PERIODS / pulse.freq0_hz
    )
    dft_shutoff = DFT_SHUTOFF if numerics.shutoff else 0.0
    if rung:
        return rung.run(time_s, courant, numerics.shutoff, dft_shutoff)
    stops = {"shutoff": numerics.shutoff, "dft_shutoff": dft_shutoff}
    return {"run_time_s": time_s, "courant": courant, **stops}


def courant_for(
    draft: Draft, mesh: Mesh, launches: list[Launch], bloch_per_um: Floats, rung: Refinement | None
) -> float:
    """A study judges it on its first rung, so that all rungs are alike."""
    coarser = rung.level / FIRST_LEVEL if rung else 1
    per_um = math.hypot(*(1 / np.diff(nodes).min() for nodes in mesh.nodes_um.values())) / coarser
    limits = [1 / math.hypot(1, float(np.linalg.norm(bloch_per_um[draft.dimensions :])) / per_um)]
    for launch in launches:
        index = math.sqrt(launch.medium(draft).permittivity)
        limits.append(math.sqrt(3) * index * math.cos(launch.wave.angle))
    dispersive = {solid.medium for solid in draft.solids if solid.medium.dispersive}
    if dispersive:  # fits are stable up to this step
        limits.append(C0 / UM * per_um / (STEPS_PER_PERIOD * draft.palette.band_hz[1]))
    smoothed = not all(map(draft.palette.is_ever_metal, dispersive))
    if rung and smoothed and any(solid.curved for solid in draft.solids):
        limits.append(ROOMY_COURANT / COURANT)
    return float(min(COURANT * min(limits), draft.scene.numerics.courant))
