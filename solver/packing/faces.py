"""What cell widths and faces mean along one axis: metric, CPML, absorbers and walls."""

from dataclasses import dataclass, fields

import numpy as np

from yeeflow.raster.media import Media
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import C0, EPS0, ETA0, UM
from yeeflow.schemas.grid import Axis, Grid
from yeeflow.schemas.wire import Simulation

STRONGEST_STRETCH = 25.0


@dataclass(frozen=True)
class Layers:
    """The profiles of the absorbing layers, in the wire format's units."""

    pml_m: float = 3.0
    pml_kappa_max: float = 1.0
    pml_alpha_max: float = 0.0
    pml_sigma_max: float = 0.0
    absorber_m: float = 3.0

    @classmethod
    def of(cls, sim: Simulation, grid: Grid, media: Media) -> "Layers":
        """The spec's profiles. Keys that it leaves out are chosen to suit metal in a PML.

        Metal faces guide waves that an ordinary PML amplifies. A frequency shift and a strong real
        stretch tame all but lossless ones, and absorb as well as before.
        """
        keys = {key.name: getattr(sim, key.name) for key in fields(cls)}
        freq_hz = sim.sources[0].source_time.freq0_hz
        if widest_um := _widest_cell_of_resonant_pml(grid, media, 2 * freq_hz):
            cells_per_wave = C0 / freq_hz / UM / media.mixtures.densest_index(freq_hz) / widest_um
            suited = {
                "pml_kappa_max": np.clip(cells_per_wave / 3, sim.pml_kappa_max, STRONGEST_STRETCH),
                "pml_alpha_max": 2 * np.pi * freq_hz * EPS0,
            }
            keys |= {key: value for key, value in suited.items() if key not in sim.model_fields_set}
        return cls(**keys)


def _widest_cell_of_resonant_pml(grid: Grid, media: Media, below_hz: float) -> float:
    """0 unless a face of a medium with a pole below this frequency runs through a PML."""
    mixtures = media.mixtures
    resonant = (mixtures.strength_hz2[:, mixtures.resonance_hz < below_hz] > 0).any(axis=1)
    absorbing = [(a, axis) for a, axis in enumerate(grid.axes) if axis.boundary == "pml"]
    ends = [(a, end) for a, axis in absorbing for end in ([-1] if axis.mirror else [0, -1])]
    planes = (np.take(resonant, rows.take(end, a)) for a, end in ends for rows in media.rows)
    if resonant.any() and any(plane.any() and not plane.all() for plane in planes):
        return float(max(grid.axes[a].widths_um[end] for a, end in ends))
    return 0.0


def spacing_um(axis: Axis, offset: float) -> Floats:
    """The length that each kept sample stands for; a node on a magnetic wall has half a cell."""
    on_wall = axis.samples - axis.n
    if offset:
        return np.append(axis.widths_um, [np.inf] * on_wall)
    spacing = np.append(axis.dual_widths_um, [axis.widths_um[-1] / 2] * on_wall)
    if axis.magnetic_low_wall:
        spacing[0] /= 2
    return spacing


def metric(axis: Axis, offset: float, dt_s: float) -> Floats:
    """The factor of a difference that is centred on each sample."""
    return C0 * dt_s / (spacing_um(axis, offset) * UM)


def derivative_numbers(axis: Axis, offset: float, dt_s: float, layers: Layers) -> Floats:
    """Rows of metric (over kappa), decay and feed, for slope += psi = decay·psi + feed·slope."""
    plain = metric(axis, offset, dt_s)
    if axis.boundary != "pml":
        return np.array([plain, 0 * plain, 0 * plain])
    depth = _depth(axis, offset)
    grading = depth**layers.pml_m
    if layers.pml_sigma_max:
        sigma = 2 * layers.pml_sigma_max * grading
    else:
        sigma = 0.8 * (layers.pml_m + 1) * plain * grading
    kappa = 1 + (layers.pml_kappa_max - 1) * grading
    rate = sigma / kappa + layers.pml_alpha_max * dt_s / EPS0 * (1 - depth)
    feed = np.divide(sigma / kappa * np.expm1(-rate), rate, out=0 * rate, where=sigma > 0)
    return np.array([plain / kappa, np.exp(-rate), feed])


def added_conductivity(axis: Axis, offset: float, layers: Layers) -> Floats:
    """In S/m for E samples at this offset: the absorber's, and infinite where a wall pins them."""
    sigma = np.zeros(axis.samples)
    if axis.boundary == "absorber":
        low, high = axis.interior
        thickness_um = np.where(
            np.arange(axis.n) < low, axis.node_um(low), axis.length_um - axis.node_um(high)
        )
        peak = 16 * (layers.absorber_m + 1) / (ETA0 * thickness_um * UM)
        sigma = peak * _depth(axis, offset) ** layers.absorber_m
    if offset:
        sigma[axis.n :] = np.inf
    elif not (axis.wraps or axis.magnetic_low_wall):
        sigma[0] = np.inf
    return sigma


def _depth(axis: Axis, offset: float) -> Floats:
    low, high = axis.interior
    place = np.arange(axis.n) + offset
    return np.maximum(np.maximum(low - place, place - high), 0) / axis.layers
