"""Rough counts of the work in a Simulation, taken without rasterising it."""

import math
from dataclasses import dataclass

from yeeflow.schemas.bandwidth import highest_beat_hz, sampling_stride
from yeeflow.schemas.grid import AXES, COMPONENTS, Grid, cyclic_axes, sorted_axes
from yeeflow.schemas.output_size import cells_across, output_bytes
from yeeflow.schemas.rows import reachable
from yeeflow.schemas.wire import Geometry, PowerMonitor, ProfileMonitor, Simulation

END_SAMPLES = 70  # the extra samples with which a sum closes at the step cap
CHECKS_PER_DOUBLING = 32
COUPLED_TAPS = 22  # terms for each cell that a curved face crosses, under a _full method


@dataclass(frozen=True)
class Workload:
    cells: int  # counted twice if fields are complex
    parts: int
    components: int
    lossy: float  # E samples with conduction or poles
    poles: float  # summed over them
    shaped_cells: float  # in rows whose media are likely to be unlike any other row's
    taps: float
    samples: float  # steps at which the frequency monitors sample
    points: int  # that they sample
    phasors: int  # points times frequencies
    wide_phasors: int  # those summed in float64, since their samples overfill a buffer
    stored_phasors: int  # those that go into the result
    buffered: int  # samples that wait to be transformed
    raw_bytes: int  # of probes and snapshots

    @classmethod
    def of(cls, sim: Simulation, grid: Grid) -> "Workload":
        excited = {COMPONENTS.index(source.polarization) for source in sim.sources}
        stored = reachable(grid, range(6) if grid.complex else excited or {0})
        electric, full = sum(c < 3 for c in stored), sim.subpixel and "full" in sim.subpixel_method
        plain = [
            a.interior[1] - a.interior[0] if a.boundary == "absorber" else a.n for a in grid.axes
        ]
        lossy, poles, shaped, taps = float(grid.num_cells - math.prod(plain)), 0.0, 0.0, 0.0
        for structure in sim.structures:
            medium, shape = structure.medium, structure.geometry
            spans = [
                axis.snap(c + size / 2) - axis.snap(c - size / 2) + 1
                for axis, (c, size) in zip(grid.axes, _spans(shape), strict=True)
            ]
            volume, count = math.prod(spans), len(medium.lorentz_poles) + len(medium.drude)
            lossy += volume * bool(count or medium.conductivity_s_per_m)
            poles += volume * count
            if shape.type != "box" or medium.permittivity_data:
                height = 1 if shape.type in ("box", "sphere") else spans[AXES.index(shape.axis)]
                shaped += volume / height / max(spans) * max(grid.shape)
                taps += (
                    full
                    * COUPLED_TAPS
                    * sum(volume / span for span in spans if span > 1)
                    * electric
                    / 3
                )

        spectra = [(_points(m, grid), len(m.freqs_hz), m.type) for m in sim.frequency_monitors]
        stride = sampling_stride(highest_beat_hz(sim), grid) if sim.sources else 1
        samples = min(grid.n_steps, grid.n_steps / stride + END_SAMPLES)
        return cls(
            cells=grid.num_cells * (1 + grid.complex),
            parts=1 + grid.complex,
            components=len(stored),
            lossy=min(lossy, grid.num_cells) * electric,
            poles=min(poles, 6 * grid.num_cells) * electric,
            shaped_cells=shaped,
            taps=taps + len(sim.sources) / 2,
            samples=samples,
            points=sum(points for points, _, _ in spectra),
            phasors=sum(points * freqs for points, freqs, _ in spectra),
            wide_phasors=sum(p * f for p, f, _ in spectra if samples >= buffer_depth(f)),
            stored_phasors=sum(p * freqs for p, freqs, kind in spectra if kind == "field_dft"),
            buffered=(1 + grid.complex)
            * sum(p * min(buffer_depth(f), int(samples)) for p, f, _ in spectra),
            raw_bytes=sum(
                output_bytes(m, grid)
                for m in sim.monitors
                if m.type in ("field_time", "field_snapshot")
            ),
        )


def check_steps(sim: Simulation, grid: Grid) -> float:
    """Steps between the first checks of the stop rule. Later ones are further apart."""
    freq_hz = min((source.source_time.freq0_hz for source in sim.sources), default=math.inf)
    return min(max(96, 1.5 / (freq_hz * grid.dt_s)), max(16, grid.n_steps / 8))


def buffer_depth(frequencies: int) -> int:
    """Samples that a monitor gathers before it adds them to its sums."""
    return min(256, max(8, 2 * frequencies))


def _points(monitor: PowerMonitor | ProfileMonitor, grid: Grid) -> int:
    if monitor.type == "field_dft":
        return output_bytes(monitor, grid) // (8 * len(monitor.freqs_hz))
    u, v = (grid.axes[a] for a in cyclic_axes(AXES.index(monitor.axis)))
    if monitor.center_um is None or monitor.size_um is None:
        return 4 * u.n * v.n
    return 4 * math.prod(map(cells_across, (u, v), monitor.center_um, monitor.size_um))


def _spans(shape: Geometry) -> list[tuple[float, float]]:
    """Centre and size of the bounding box along x, y and z."""
    if shape.type == "box":
        return list(zip(shape.center_um, shape.size_um, strict=True))
    if shape.type == "sphere":
        return [(centre, 2 * shape.radius_um) for centre in shape.center_um]
    along = AXES.index(shape.axis)
    if shape.type == "cylinder":
        return [
            (c, shape.length_um if a == along else 2 * shape.radius_um)
            for a, c in enumerate(shape.center_um)
        ]
    places = dict(zip(sorted_axes(along), zip(*shape.vertices_um, strict=True), strict=True))
    ends = [places.get(a, shape.slab_bounds_um) for a in range(3)]
    return [((max(e) + min(e)) / 2, max(e) - min(e)) for e in ends]
