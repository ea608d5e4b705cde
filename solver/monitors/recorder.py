"""All the monitors of a Simulation."""

import numpy as np

from yeeflow.raster.media import Media
from yeeflow.results.recording import MonitorData
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Simulation
from yeeflow.solver.monitors.sampling import Sampling
from yeeflow.solver.monitors.spectra import Flux, Profile
from yeeflow.solver.monitors.traces import Probe, Snapshots
from yeeflow.solver.sources.excitation import Excitation
from yeeflow.solver.sources.waveforms import Waves
from yeeflow.solver.stepper import Stepper


class Recorder:
    def __init__(self, sim: Simulation, grid: Grid, media: Media) -> None:
        self.sampling, self.step = Sampling(sim, grid), 0
        self._names = [monitor.name for monitor in sim.monitors]
        exact = sim.placement == "exact"
        self.probes = [Probe(m, grid, media, exact) for m in sim.monitors if m.type == "field_time"]
        self.snapshots = [Snapshots(m, grid) for m in sim.monitors if m.type == "field_snapshot"]
        self.spectra: list[Flux | Profile] = [
            Flux(m, self.sampling, exact) if m.type == "flux" else Profile(m, self.sampling)
            for m in sim.monitors
            if m.type == "flux" or m.type == "field_dft"
        ]

    def advance(self, stepper: Stepper, waves: Waves, limit: int) -> None:
        """Make one launch toward the step `limit`, and record it."""
        ahead = min([limit, *(s.next_step(self.step) for s in self.snapshots)]) - self.step
        launches = -(-ahead // stepper.most_steps)
        steps = self.step + 1 + np.arange(-(-ahead // launches))
        weights = self.sampling.weights(steps) * bool(self.spectra)
        fitting = (weights != 0).cumsum() <= stepper.slots
        steps, weights = steps[fitting], weights[fitting]
        sampled = weights != 0
        probed, samples = stepper.advance(waves.lines(self.step, len(steps)), sampled)
        self.step = int(steps[-1])
        for probe in self.probes:
            probe.add(stepper, steps, probed)
        for spectrum in self.spectra:
            spectrum.add(stepper, steps[sampled], weights[sampled], samples)
        for snapshots in self.snapshots:
            snapshots.add(stepper, self.step)

    def finish(self, stepper: Stepper, excitation: Excitation) -> dict[str, MonitorData]:
        data: dict[str, MonitorData] = {p.monitor.name: p.finish(stepper) for p in self.probes}
        data |= {s.monitor.name: s.finish(stepper, self.step) for s in self.snapshots}
        data |= {s.monitor.name: s.finish(stepper, excitation) for s in self.spectra}
        return {name: data[name] for name in self._names}
