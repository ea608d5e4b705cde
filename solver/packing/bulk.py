"""Packs the media of whole lines. Lines that are alike share one copy of their numbers."""

import numpy as np

from yeeflow.raster.media import Media
from yeeflow.schemas.arrays import Floats, Ints
from yeeflow.schemas.grid import COMPONENTS, Grid, yee_offset
from yeeflow.solver import tables as t
from yeeflow.solver.packing.coefficients import Coefficients, place_runs
from yeeflow.solver.packing.faces import Layers, added_conductivity
from yeeflow.solver.packing.program import Program

Runs = tuple[Ints, Ints]  # the row of each, and its item


class Bulk:
    def __init__(self, grid: Grid, media: Media, layers: Layers) -> None:
        self.media = media
        self.coefficients = Coefficients(media.mixtures, grid.dt_s)
        self._added = [
            [
                added_conductivity(axis, yee_offset(name, a), layers).astype(np.float32)
                for a, axis in enumerate(grid.axes)
            ]
            for name in COMPONENTS[:3]
        ]
        self._absorbs = any(axis.boundary == "absorber" for axis in grid.axes)

    def gain_at(self, component: int, cells: Ints) -> Floats:
        x, y, z = cells.T
        along_x, along_y, along_z = self._added[component]
        rows = self.media.rows[component][x, y, z]
        return self.coefficients.gain(rows, along_x[x] + along_y[y] + along_z[z])

    def pack(self, program: Program, component: int) -> list[Runs]:
        """Write the gains of one E component, and return its runs for the pole stage."""
        layout = program.layout
        kinds, added_across, kind_of_line = self._distinct_lines(program, component)
        spare = layout.padded(layout.shape[2]) - layout.shape[2]
        kinds = np.pad(kinds, [(0, 0), (0, spare)])
        added_along = self._added[component][layout.order[2]]
        added = added_across[:, None] + np.pad(added_along, (0, spare), constant_values=np.inf)
        start = program.table.add(self.coefficients.gain(kinds, added) * layout.unit_metric**2)
        starts = (start + kind_of_line * kinds.shape[1]) // layout.stencil.width
        program.describe_lines(t.GAIN + layout.turned(component), starts)
        if self.coefficients.lossless and not self._absorbs:
            return []

        granules = kinds.shape[1] // layout.granule
        lanes = np.arange(len(kinds) * granules) % granules * layout.granule
        firsts, items = self.coefficients.pack_runs(
            program,
            kinds.reshape(-1, layout.granule),
            added.reshape(-1, layout.granule),
            lanes % layout.piece_cells == 0,
        )
        per_kind = np.bincount(firsts // granules, minlength=len(kinds))
        counts = per_kind[kind_of_line]
        lines = np.repeat(np.arange(layout.lines), counts)
        runs = np.arange(len(lines)) + (per_kind.cumsum()[kind_of_line] - counts.cumsum())[lines]
        fields = layout.on_line(component, lines, lanes[firsts[runs]])
        rows = lines * layout.pieces + lanes[firsts[runs]] // layout.piece_cells
        return [(rows, place_runs(program, items[runs], fields, layout.stencil.field_stride))]

    def _distinct_lines(self, program: Program, component: int) -> tuple[Ints, Floats, Ints]:
        """The mixtures and added conductivity of each kind of line, and each line's kind."""
        order = program.layout.order
        mixtures = self.media.rows[component].transpose(order)
        added = np.add.outer(self._added[component][order[0]], self._added[component][order[1]])
        salt = np.random.default_rng(0).integers(2**64, size=mixtures.shape[2] + 1, dtype=np.uint64)
        digests = np.einsum("ijk,k->ij", mixtures, salt[1:], dtype=np.uint64, casting="unsafe")
        digests += added.view(np.uint32) * (salt[0] | np.uint64(1))
        _, examples, kind_of_line = np.unique(digests.ravel(), True, True)
        i, j = np.divmod(examples, mixtures.shape[1])
        return mixtures[i, j], added[i, j], kind_of_line
