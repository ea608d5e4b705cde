"""Time monitors: probes and snapshots. Both record their multiples of steps, and the last one."""

import numpy as np

from yeeflow.raster.media import Media
from yeeflow.results.recording import TimeData
from yeeflow.schemas.arrays import Floats, Ints
from yeeflow.schemas.grid import COMPONENTS, Grid
from yeeflow.schemas.wire import SnapshotMonitor, TimeMonitor
from yeeflow.solver.packing.taps import Block, Tape
from yeeflow.solver.placement import Spread, interpolated, nearest
from yeeflow.solver.stepper import Stepper


class Probe:
    def __init__(self, monitor: TimeMonitor, grid: Grid, media: Media, exact: bool) -> None:
        self.monitor, point = monitor, monitor.center_um
        self._spreads = [
            interpolated(grid, media, name, point) if exact else nearest(grid, name, point)
            for name in monitor.fields
        ]
        self._components = [COMPONENTS.index(name) for name in monitor.fields]
        self.blocks = [
            Block(component, spread.ranges)
            for component, spreads in zip(self._components, self._spreads, strict=True)
            for spread in spreads
        ]
        self._steps: list[Ints] = []
        self._values: list[Floats] = []
        self.largest = 0.0

    def add(self, stepper: Stepper, steps: Ints, lines: Floats) -> None:
        values = np.column_stack(
            [
                np.sum([_real_part(stepper.probes, lines, component, s) for s in spreads], axis=0)
                for component, spreads in zip(self._components, self._spreads, strict=True)
            ]
        )
        self.largest = max(self.largest, float(np.abs(values).max()))
        due = steps % self.monitor.interval_steps == 0
        due[-1] = True  # it may be the last of the run; `finish` drops the others
        self._steps.append(steps[due])
        self._values.append(values[due])

    def trace(self, field: str) -> tuple[Ints, Floats]:
        """The evenly spaced steps so far, and one field's values in stored units."""
        steps, values = np.concatenate(self._steps), np.concatenate(self._values)
        even = steps % self.monitor.interval_steps == 0
        return steps[even], values[even, self.monitor.fields.index(field)]

    def finish(self, stepper: Stepper) -> TimeData:
        steps, values = np.concatenate(self._steps), np.concatenate(self._values)
        kept = (steps % self.monitor.interval_steps == 0) | (steps == steps[-1])
        units = [stepper.unit(component) for component in self._components]
        return TimeData(steps[kept], (values[kept] * units).astype(np.float32))


def _real_part(tape: Tape, lines: Floats, component: int, spread: Spread) -> Floats:
    """Of the weighted sum of a block. Across a Bloch seam the imaginary parts count too."""
    block = Block(component, spread.ranges)
    parts = tape.read(lines, block).transpose(1, 0, 2)
    pairs = zip(parts, (spread.weights.real, -spread.weights.imag), strict=False)
    return np.asarray(sum(np.tensordot(tape.unflatten(p, block), w, 3) for p, w in pairs))


class Snapshots:
    def __init__(self, monitor: SnapshotMonitor, grid: Grid) -> None:
        self.monitor = monitor
        self._interval = monitor.interval_steps or grid.n_steps
        most = -(-grid.n_steps // self._interval)
        self._values = np.empty((most, len(monitor.fields), *grid.shape[::-1]), np.float32)
        self._steps: list[int] = []

    def next_step(self, step: int) -> int:
        return (step // self._interval + 1) * self._interval

    def add(self, stepper: Stepper, step: int) -> None:
        if step % self._interval == 0:
            self._take(stepper, step)

    def finish(self, stepper: Stepper, step: int) -> TimeData:
        if step % self._interval:
            self._take(stepper, step)
        return TimeData(np.array(self._steps), self._values[: len(self._steps)])

    def _take(self, stepper: Stepper, step: int) -> None:
        components = [COMPONENTS.index(name) for name in self.monitor.fields]
        for n, field in enumerate(stepper.fields(components)):
            np.multiply(field.T, stepper.unit(components[n]), out=self._values[len(self._steps), n])
        self._steps.append(step)
