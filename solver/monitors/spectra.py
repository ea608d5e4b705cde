"""Frequency monitors. Each names the blocks that it needs, and is then given their samples."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from yeeflow.results.recording import FluxData, PhasorData
from yeeflow.schemas.arrays import Complexes, Floats, Ints
from yeeflow.schemas.grid import AXES, COMPONENTS, Axis, cyclic_axes
from yeeflow.schemas.wire import PowerMonitor, ProfileMonitor
from yeeflow.solver.monitors.sampling import Sampling
from yeeflow.solver.monitors.transform import Transform
from yeeflow.solver.monitors.windows import Window, fractional_node
from yeeflow.solver.packing.taps import Block
from yeeflow.solver.sources.excitation import Excitation
from yeeflow.solver.stepper import Stepper


class Profile:
    def __init__(self, monitor: ProfileMonitor, sampling: Sampling) -> None:
        self.monitor, grid = monitor, sampling.grid
        centre, half = np.array(monitor.center_um), np.array(monitor.size_um) / 2
        low, high = (grid.snap(monitor.fields[0], tuple(centre + s * half)) for s in (-1, 1))
        strides = monitor.interval_space or (1, 1, 1)
        self._origin = low
        ranges = tuple(range(low[a], high[a] + 1, strides[a]) for a in range(3))
        self.blocks = [Block(COMPONENTS.index(name), ranges) for name in monitor.fields]
        channels = [(block.component, block.size) for block in self.blocks]
        self.transform = Transform(sampling, monitor.freqs_hz, channels, monitor.apodization)

    def add(self, stepper: Stepper, steps: Ints, weights: Floats, lines: Floats) -> None:
        self.transform.add(steps, weights, [stepper.samples.read(lines, b) for b in self.blocks])

    def finish(self, stepper: Stepper, excitation: Excitation) -> PhasorData:
        shape = [len(r) for r in self.blocks[0].ranges][::-1]
        values = np.empty((len(self.monitor.freqs_hz), len(self.blocks), *shape), np.complex64)

        def take(n: int, batch: slice, phasors: list[Complexes]) -> None:
            block = self.blocks[n]
            turned = stepper.samples.unflatten(phasors[0], block).transpose(0, 3, 2, 1)
            np.multiply(turned, stepper.unit(block.component), out=values[batch, n])

        for n in range(len(self.blocks)):
            self.transform.finish([n], partial(take, n))
        return PhasorData(self._origin, values)


@dataclass(frozen=True)
class _Term:
    """One of the two terms of E × H on a node plane. H is the mean of the samples either side."""

    e: Block
    h_below: Block
    h_above: Block
    areas_m2: Floats  # [x, y, z], signed
    turn_below: complex  # the Bloch factor of `h_below`, where it lies across the seam

    def mean_h(self, read: Callable[[Block], Floats]) -> Floats:
        below, turn = read(self.h_below), self.turn_below
        if turn != 1:
            below = np.array([[turn.real, -turn.imag], [turn.imag, turn.real]], below.dtype) @ below
        return (below + read(self.h_above)) / 2


class Flux:
    def __init__(self, monitor: PowerMonitor, sampling: Sampling, exact: bool) -> None:
        self.monitor, self._sampling = monitor, sampling
        grid, normal = sampling.grid, AXES.index(monitor.axis)
        window, axis = Window.of(monitor, grid, normal, exact), grid.axes[normal]
        place = (
            fractional_node(axis, monitor.position_um) if exact else axis.snap(monitor.position_um)
        )
        self._terms = [
            _term(window, axis, node, along, 1 - abs(place - node))
            for node in sorted({math.floor(place), math.ceil(place)})
            if axis.wraps or 0 < node < axis.n  # nothing crosses a wall or a mirror
            for along in range(2)
        ]
        self.blocks = [b for p in self._terms for b in (p.e, p.h_below, p.h_above)]
        channels = [(b.component, b.size) for p in self._terms for b in (p.e, p.h_below)]
        self.transform = Transform(sampling, monitor.freqs_hz, channels)

    def add(self, stepper: Stepper, steps: Ints, weights: Floats, lines: Floats) -> None:
        read = partial(stepper.samples.read, lines)
        pairs = [(read(p.e), p.mean_h(read)) for p in self._terms]
        self.transform.add(steps, weights, [channel for pair in pairs for channel in pair])

    def finish(self, stepper: Stepper, excitation: Excitation) -> FluxData:
        freqs_hz = self.transform.freqs_hz
        watts = np.zeros(len(freqs_hz))

        def take(term: _Term, batch: slice, phasors: list[Complexes]) -> None:
            e, h = phasors
            density = stepper.samples.unflatten(e.real * h.real + e.imag * h.imag, term.e)
            watts[batch] += np.einsum("fxyz,xyz->f", density, term.areas_m2)

        for n, term in enumerate(self._terms):
            self.transform.finish([2 * n, 2 * n + 1], partial(take, term))
        transform = partial(self._sampling.normalised, freqs_hz=freqs_hz)
        return FluxData(
            watts * stepper.unit(0) * stepper.unit(3) / 2,
            excitation.launched_w(transform),
            excitation.intensity_w_per_um2(transform),
        )


def _term(window: Window, axis: Axis, node: int, along: int, share: float) -> _Term:
    normal, node = AXES.index(axis.name), node % axis.n
    across = cyclic_axes(normal)
    ranges, factors = {}, {normal: np.array([share * window.images * (-1) ** along])}
    for a, lengths_m in zip(across, window.lengths_m(along), strict=True):
        used = np.flatnonzero(lengths_m)
        ranges[a] = range(used[0], used[-1] + 1) if len(used) else range(1)
        factors[a] = lengths_m[ranges[a].start : ranges[a].stop]

    def block(component: int, index: int) -> Block:
        return Block(component, tuple(ranges.get(a, range(index, index + 1)) for a in range(3)))

    e, h = across[along], 3 + across[1 - along]
    areas_m2 = np.einsum("i,j,k->ijk", factors[0], factors[1], factors[2])
    turn = 1 if node else cmath.exp(-1j * axis.bloch_phase)
    return _Term(block(e, node), block(h, (node - 1) % axis.n), block(h, node), areas_m2, turn)
