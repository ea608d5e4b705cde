"""Packs the samples at interfaces whose E is more than their own gain times D.

The dense update steps them like any other, which tells how much D has changed (INCREMENT). Media
in series each take that change (BRANCH), neighbours take their off-diagonal share (COUPLE), E is
the weighted sum of its branches (COMBINE), and is kept for the next step (REMEMBER).
"""

from collections import defaultdict

import numpy as np
from numpy.typing import ArrayLike

from yeeflow.schemas.arrays import Ints
from yeeflow.solver import tables as t
from yeeflow.solver.packing.bulk import Bulk, Runs
from yeeflow.solver.packing.coefficients import place_runs
from yeeflow.solver.packing.program import Program, Terms


class Interfaces:
    """Reserves its memory when made; `add_taps` follows once the state is closed."""

    def __init__(self, program: Program, bulk: Bulk) -> None:
        self._program, self._bulk = program, bulk
        layout, series, couplings = program.layout, bulk.media.series, bulk.media.couplings
        stored = np.array([layout.stores(c) for c in range(3)])
        self._branches = np.flatnonzero(stored[series.component])
        self._pairs = np.flatnonzero(stored[couplings.source_component])
        shape = (3, *layout.grid.sample_shape)
        turns, wrapped = np.divmod(couplings.source_cell[self._pairs], shape[1:])
        phases = [axis.bloch_phase for axis in layout.grid.axes]
        self._factors = couplings.value[self._pairs] * np.exp(1j * turns @ np.array(phases))
        groups = [
            (series.component[self._branches], series.cell[self._branches]),
            (couplings.target_component[self._pairs], couplings.target_cell[self._pairs]),
            (couplings.source_component[self._pairs], wrapped),
        ]
        keys = [np.ravel_multi_index((c, *cells.T), shape) for c, cells in groups]
        samples, sample_of = np.unique(np.concatenate(keys), return_inverse=True)
        self._owner, self._target, self._source = np.split(
            sample_of, np.cumsum([len(keys[0]), len(keys[1])])
        )
        component, *cell = np.unravel_index(samples, shape)
        cells = np.column_stack(cell)
        self._row = layout.row(cells)
        self._field, self._last_row = np.zeros((2, len(samples)), np.int64)
        self._gain = np.zeros(len(samples))
        for c in np.unique(component).tolist():
            own = component == c
            self._field[own] = layout.address(c, cells[own])
            self._last_row[own] = layout.finishing_row(c, cells[own])
            self._gain[own] = bulk.gain_at(c, cells[own])
        # Three words per sample, in the order of the sweep.
        rank = np.argsort(np.argsort(self._field))
        self._previous = program.state.reserve(3 * len(samples)) + 3 * rank
        self._increment, self._coupled = self._previous + 1, self._previous + 2
        self._branch_field, self.runs = self._place_branches()

    def _place_branches(self) -> tuple[Ints, list[Runs]]:
        """Lay the branches of each row side by side, where the pole stage can step them."""
        program, granule = self._program, self._program.layout.granule
        if not len(self._branches):
            return self._branches, []
        rows, row_of, counts = np.unique(self._row[self._owner], False, True, True)
        granules = -(-counts // granule)
        starts = granules.cumsum() - granules
        rank = np.argsort(np.argsort(row_of, kind="stable"))
        places = rank + (starts * granule - (counts.cumsum() - counts))[row_of]
        mixtures = np.zeros((granules.sum(), granule), np.int64)
        added = np.full(mixtures.shape, np.inf, np.float32)
        mixtures.flat[places], added.flat[places] = self._bulk.media.series.row[self._branches], 0
        breaks = np.isin(np.arange(len(mixtures)), starts)
        firsts, items = self._bulk.coefficients.pack_runs(program, mixtures, added, breaks)
        start = program.state.reserve(mixtures.size)
        items = place_runs(program, items, start + firsts * granule, 1)
        return start + places, [(np.repeat(rows, granules)[firsts], items)]

    def add_taps(self) -> None:
        stages: dict[int, list[Terms]] = defaultdict(list)

        def add(stage: int, samples: Ints, targets: Ints, sources: Ints, by: ArrayLike) -> None:
            rows = (self._row if stage < t.COUPLE else self._last_row)[samples]
            free = self._gain[samples] > 0  # a wall's samples stay at zero
            stages[stage] += self._program.times_state(rows, targets, sources, free * np.array(by))

        series, owner, branch = self._bulk.media.series, self._owner, self._branch_field
        every, split = np.arange(len(self._field)), np.unique(owner)
        inverse = np.divide(1, self._gain, out=0 * self._gain, where=self._gain > 0)
        add(t.INCREMENT, every, self._increment, self._field, inverse)
        add(t.INCREMENT, every, self._increment, self._previous, -inverse)

        gain = self._bulk.coefficients.gain(series.row[self._branches], np.zeros(len(branch)))
        add(t.BRANCH, owner, branch, branch, 1)
        add(t.BRANCH, owner, branch, self._increment[owner], gain)

        # COMBINE overwrites a split sample's E, so its off-diagonal part is summed apart.
        sums = self._field.copy()
        sums[split] = self._coupled[split]
        targets = np.unique(self._target)
        add(
            t.COUPLE, self._target, sums[self._target], self._increment[self._source], self._factors
        )
        add(t.COUPLE, targets, sums[targets], sums[targets], 1)

        add(t.COMBINE, owner, self._field[owner], branch, series.weight[self._branches])
        add(t.COMBINE, split, self._field[split], self._coupled[split], 1)
        add(t.REMEMBER, every, self._previous, self._field, 1)
        for stage, terms in stages.items():
            self._program.add_taps(stage, terms)
