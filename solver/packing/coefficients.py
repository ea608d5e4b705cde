"""The numbers by which a medium answers D, for the E update and for the pole stage.

A step is E += gain·(curl H) - loss·E - Σ current. A pole's current is the change of its moment:
current += pull·E - spring·moment - friction·current, in central differences.
"""

import numpy as np

from yeeflow.raster.media import Mixtures
from yeeflow.schemas.arrays import Bools, Floats, Ints
from yeeflow.schemas.constants import EPS0
from yeeflow.solver import tables as t
from yeeflow.solver.packing.program import Program


class Coefficients:
    """Each method takes rows of the mixtures, and the conductivity that the faces add there."""

    def __init__(self, mixtures: Mixtures, dt_s: float) -> None:
        self._per_siemens = np.float32(dt_s / (2 * EPS0))
        conduction = mixtures.conductivity_s_per_m * self._per_siemens
        self._conduction = conduction.astype(np.float32)
        self._inertia = mixtures.permittivity + conduction
        self._gain = (1 / self._inertia).astype(np.float32)
        self._poles = np.count_nonzero(mixtures.strength_hz2, axis=1).astype(np.int16)
        # Each row's own poles come first, so that a run carries only as many as it needs.
        own = np.argsort(mixtures.strength_hz2 == 0, axis=1, kind="stable")
        half_damping = np.pi * mixtures.linewidth_hz[own] * dt_s
        scale = (2 * np.pi * dt_s) ** 2 / (1 + half_damping)
        self._friction = 2 * half_damping / (1 + half_damping)
        self._spring = scale * mixtures.resonance_hz[own] ** 2
        self._pull = scale * np.take_along_axis(mixtures.strength_hz2, own, axis=1)
        self.lossless = not (self._poles.any() or conduction.any())

    def gain(self, rows: Ints, added_s_per_m: Floats) -> Floats:
        gain = self._gain[rows]
        where = added_s_per_m > 0
        gain[where] = 1 / (self._inertia[rows[where]] + added_s_per_m[where] * self._per_siemens)
        return gain

    def pack_runs(
        self, program: Program, rows: Ints, added_s_per_m: Floats, breaks: Bools
    ) -> tuple[Ints, Ints]:
        """Find the runs of lossy or dispersive granules among rows[granule, lane].

        No run continues into a granule that `breaks` marks. Returns each run's first granule, and
        its item but for the addresses of the field and the memory.
        """
        width, granule = program.layout.stencil.width, program.layout.granule
        free = np.isfinite(added_s_per_m)
        lossy = free & ((added_s_per_m > 0) | (self._conduction[rows] > 0))
        poles = (self._poles[rows] * free).max(axis=1, initial=0)
        level = np.where((poles > 0) | lossy.any(axis=1), poles, -1)
        edges = np.flatnonzero(breaks | (level != np.roll(level, 1)))
        firsts, counts = edges, np.diff(edges, append=len(level))
        firsts, counts = firsts[level[firsts] >= 0], counts[level[firsts] >= 0]
        items = np.zeros((len(firsts), t.POLE_SIZE), np.int64)
        items[:, 1], items[:, 4] = counts * granule // width, level[firsts]
        for count in np.unique(level[firsts]):
            members, runs = level == count, level[firsts] == count
            numbers = self._numbers(rows[members], added_s_per_m[members], count)
            before = members.cumsum()[firsts[runs]] - 1
            items[runs, 2] = (program.table.add(numbers) + before * numbers[0].size) // width
        return firsts, items

    def _numbers(self, rows: Ints, added_s_per_m: Floats, poles: int) -> Floats:
        gain = self.gain(rows, added_s_per_m)
        added = np.where(gain > 0, added_s_per_m, 0) * self._per_siemens
        numbers = np.empty((len(rows), 1 + 3 * poles, rows.shape[1]), np.float32)
        numbers[:, 0] = 2 * (self._conduction[rows] + added) * gain
        for p in range(poles):
            pull = self._pull[rows, p] * gain
            numbers[:, 1 + 3 * p] = self._friction[rows, p] * (pull > 0)
            numbers[:, 2 + 3 * p] = self._spring[rows, p] * (pull > 0)
            numbers[:, 3 + 3 * p] = pull
        return numbers


def place_runs(program: Program, items: Ints, fields: Ints, stride: int) -> Ints:
    """Give runs the address of their field, in words, and memory of their own."""
    width = program.layout.stencil.width
    needs = 2 * items[:, 4] * items[:, 1]
    items[:, 0], items[:, 5] = fields // width, stride
    items[:, 3] = program.state.reserve(needs.sum() * width) // width + needs.cumsum() - needs
    return items
