"""One axis of a cross-section: its differences, walls and absorbing stretch."""

from dataclasses import dataclass

import numpy as np

from yeeflow.photonics.modes.plane import Span
from yeeflow.schemas.arrays import Bools, Complexes, Floats
from yeeflow.schemas.grid import Axis
from yeeflow.solver.packing.faces import spacing_um


@dataclass(frozen=True)
class Line:
    """An end that is not one of the domain's own walls, mirrors or seams is an electric wall.

    With `absorbing_um`, the axis's layers add that much imaginary length, and so absorb.
    """

    axis: Axis
    span: Span
    absorbing_um: float = 0.0

    def __len__(self) -> int:
        return self.span[1] - self.span[0]

    @property
    def wraps(self) -> bool:
        return self.axis.wraps and len(self) == self.axis.n

    @property
    def mirror(self) -> int:
        return self.axis.mirror if self.span[0] == 0 else 0

    @property
    def open_ends(self) -> list[int]:
        """The ends (0 and -1) beyond which the field would go on."""
        axis, (start, stop) = self.axis, self.span
        if axis.wraps:
            return [] if self.wraps else [0, -1]
        low = start > 0 or (axis.layers and not axis.mirror)
        high = stop < axis.n or axis.layers
        return [end for end, is_open in ((0, low), (-1, high)) if is_open]

    def free(self, offset: float) -> Bools:
        """False for the samples whose E a wall pins."""
        free = np.isfinite(spacing_um(self.axis, offset)[slice(*self.span)])
        if not (offset or self.wraps or (self.span[0] == 0 and self.axis.magnetic_low_wall)):
            free[0] = False
        return free

    def positions_um(self, offset: float) -> Floats:
        axis = self.axis
        return np.append(axis.positions_um(offset), axis.length_um)[slice(*self.span)]

    def stretched_positions_um(self, offset: float) -> Complexes | Floats:
        return self.positions_um(offset) + self._stretch(offset, 3) * self.absorbing_um

    def lengths_um(self, offset: float) -> Complexes | Floats:
        """What each sample stands for; 0 for the one beyond a magnetic wall."""
        lengths = spacing_um(self.axis, offset)[slice(*self.span)]
        lengths = np.where(np.isfinite(lengths), lengths, 0)
        if not self.absorbing_um:
            return lengths
        slope = 3 * self.absorbing_um / self.axis.layer_depth_um
        return lengths * (1 + slope * self._stretch(offset, 2))

    def inverse_lengths_per_um(self, offset: float) -> Complexes | Floats:
        lengths = self.lengths_um(offset)
        return np.asarray(np.divide(1, lengths, out=0 * lengths, where=lengths != 0))

    def step_factors(self) -> Complexes | Floats:
        """What the next sample's field is multiplied by: past the end, a Bloch phase or 0."""
        beyond = np.real_if_close(np.exp(1j * self.axis.bloch_phase)) if self.wraps else 0.0
        return np.append(np.ones(len(self) - 1), beyond)

    def _stretch(self, offset: float, power: int) -> Complexes | Floats:
        """i times a power of the depth into the layers, which is negative in the low ones."""
        x = self.positions_um(offset)
        if not self.absorbing_um:
            return 0 * x
        depth = (x - x.clip(*self.axis.interior_um)) / self.axis.layer_depth_um
        return np.asarray(1j * depth**power)
