"""Writes a Simulation again on other nodes, with the same physics."""

import math
from dataclasses import dataclass, replace

import numpy as np

from yeeflow.convergence.refinement.base_mesh import BaseAxis, subdivided_um
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.refinement.launch_planes import with_clear_launches
from yeeflow.convergence.refinement.moving import (
    Document,
    Move,
    move_monitor,
    move_port,
    move_source,
    move_structure,
)
from yeeflow.convergence.refinement.scales import background_wavelength_um, band_hz, crossing_time_s
from yeeflow.photonics.layout import Layout, lay_out
from yeeflow.photonics.refinement import THICKENING
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.canonical import canonical_document
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import AXES, Grid
from yeeflow.schemas.spec import construct
from yeeflow.schemas.wire import Simulation

MIN_NEPERS = 12.0  # round trip through a PML: less would reflect over 6e-6 of the amplitude
MAX_NEPERS_PER_LAYER = 2.5  # a steeper profile reflects off its own steps


@dataclass(frozen=True)
class Rung:
    """A Simulation whose coordinates are those of the spec plus `shift_um`."""

    sim: Simulation
    shift_um: tuple[float, float, float]
    layout: Layout | None = None  # of a Scene

    @property
    def laid_out(self) -> Layout:
        return self.layout or lay_out(self.sim)


@dataclass(frozen=True)
class Remesher:
    """`unit` is the width of a base cell in the spec's cells, cut in `first_parts` at first."""

    sim: Simulation
    axes: dict[int, BaseAxis]
    unit: float
    first_parts: int
    stops_early: bool

    def rung(self, knobs: Knobs, parts: int) -> Rung:
        document: Document = canonical_document(self.sim) | {"placement": "exact"}
        base = {}
        for index, axis in self.axes.items():
            layers = self._layer_cells(axis.spec.boundary, knobs) if axis.spec.layers else 0
            base[index] = axis.extended_um(layers + self._padding_cells(axis, knobs))
            if layers:
                document[f"{axis.spec.boundary}_num_layers"] = layers * parts
        document |= self._mesh({i: subdivided_um(nodes, parts) for i, nodes in base.items()})
        document["run"] = self._run(knobs)

        empty = construct(
            document
            | {
                "run": {"n_steps": 1, "courant": document["run"]["courant"]},
                "structures": [],
                "sources": [],
                "monitors": [],
            }
        )
        old, new = Grid.of(self.sim), Grid.of(empty)
        x, y, z = (
            Move(old.axes[a], new.axes[a], -float(base[a][0]) if a in base else 0.0)
            for a in range(3)
        )
        if any(axis.boundary == "pml" for axis in new.axes):
            nepers = self._nepers() * THICKENING["pml"] ** knobs.layers
            document["pml_sigma_max"] = nepers / _nepers_per_sigma(self.sim, new)
        for structure in document["structures"]:
            move_structure(structure, (x, y, z))
        for port in document.get("ports", ()):
            move_port(port, (x, y, z))
        for monitor in document["monitors"]:
            move_monitor(monitor, (x, y, z), old.dt_s / new.dt_s)
        for written, source in zip(document["sources"], self.sim.sources, strict=True):
            move_source(written, (x, y, z))
            if source.type == "point_dipole":
                was = old.sample_cell_um(source.polarization, source.center_um)
                now = new.sample_cell_um(source.polarization, written["center_um"])
                written["amplitude"] *= math.prod(was) / math.prod(now)  # keeps its moment
        return Rung(with_clear_launches(construct(document)), (x.shift_um, y.shift_um, z.shift_um))

    def with_courant(self, courant: float) -> "Remesher":
        run = self.sim.run.model_copy(update={"courant": courant})
        return replace(self, sim=self.sim.model_copy(update={"run": run}))

    def _layer_cells(self, boundary: str, knobs: Knobs) -> int:
        """Base cells per face: as thick as the spec's layers, and 8 cells on the first rung."""
        layers = getattr(self.sim, f"{boundary}_num_layers")
        least = 2 if self.first_parts > 1 else 1
        return knobs.layer_cells(boundary, max(least, math.ceil(layers / self.unit - 1e-9)))

    def _padding_cells(self, axis: BaseAxis, knobs: Knobs) -> int:
        if not axis.high_cell_um:
            return 0
        quarter_um = background_wavelength_um(self.sim, band_hz(self.sim)[1]) / 4
        step_um = min(quarter_um, float(np.ptp(axis.nodes_um)) / 4)
        return knobs.padding_cells(step_um / axis.high_cell_um)

    def _mesh(self, nodes_um: dict[int, Floats]) -> Document:
        """One-cell axes keep `dl_um` as their thickness, so watts keep their meaning."""
        size_um = [
            float(nodes_um[a][-1]) if a in nodes_um else self.sim.grid.dl_um for a in range(3)
        ]
        widths = np.concatenate([np.diff(nodes) for nodes in nodes_um.values()])
        dl_um = float(widths.mean())
        flat_fits = len(nodes_um) == 3 or math.isclose(dl_um, self.sim.grid.dl_um)
        if np.ptp(widths) < 1e-8 * dl_um and flat_fits and not any(self.sim.symmetry):
            return {"size_um": size_um, "grid": {"type": "uniform", "dl_um": dl_um}}
        coords = {AXES[a]: nodes[:-1].tolist() for a, nodes in nodes_um.items()}
        dl_um = float(widths.max()) if len(nodes_um) == 3 else self.sim.grid.dl_um
        return {"size_um": size_um, "grid": {"type": "graded", "dl_um": dl_um, "coords": coords}}

    def _run(self, knobs: Knobs) -> Document:
        run = self.sim.run
        assert run.run_time_s is not None
        time_s = max(run.run_time_s, crossing_time_s(self.sim))
        written: Document = knobs.run(time_s, run.courant, run.shutoff or 1, run.dft_shutoff or 1)
        if not (run.shutoff or self.stops_early):
            written["shutoff"] = 0.0
        if not (written["shutoff"] and self.sim.frequency_monitors):
            del written["dft_shutoff"]
        if run.settle:
            written["settle"] = run.settle.tightened(knobs.run_time).model_dump()
        return written

    def _nepers(self) -> float:
        """The spec's own round-trip attenuation, within what the first rung's layers can bear."""
        sim = self.sim
        own = sim.pml_sigma_max * _nepers_per_sigma(sim, Grid.of(sim)) or 1.6 * sim.pml_num_layers
        layers = self._layer_cells("pml", Knobs()) * self.first_parts
        most = MAX_NEPERS_PER_LAYER * layers if self.first_parts > 1 else math.inf
        return min(max(own, MIN_NEPERS), most)


def _nepers_per_sigma(sim: Simulation, grid: Grid) -> float:
    """2·eta0·∫σ over the thinnest PML, when σ peaks at one unit of 2·eps0/dt."""
    thickness_um = min(axis.layer_depth_um for axis in grid.axes if axis.boundary == "pml")
    return 4 * thickness_um * UM / (C0 * grid.dt_s * (sim.pml_m + 1))
