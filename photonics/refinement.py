"""What a study varies from rung to rung. Scenes and Simulations follow the same rules."""

import math
from dataclasses import dataclass

FIRST_LEVEL = 4  # the format's least number of cells on a graded axis
COARSEST_CELLS_PER_WAVELENGTH = 8  # on the first rung
MAX_INDEX = 12  # past this a medium is a mirror, and no mesh follows its skin depth
QUANTUM_UM = 2.0**-40  # sums of its multiples are exact, so widths that must be equal are
THICKENING = {"pml": 1.5, "absorber": 2.0}  # per repair; an absorber improves more slowly
SHUTOFF, DFT_SHUTOFF = 1e-7, 1e-5  # so that stopping adds no scatter to a ladder


@dataclass(frozen=True)
class Refinement:
    """Every cell of a base mesh is cut into `level` parts; the other numbers count repairs."""

    level: int = FIRST_LEVEL
    run_time: int = 0  # doubles the time and tightens the stop rule
    layers: int = 0  # thickens the absorbing layers
    distance: int = 0  # moves them outward
    rounding: int = 0  # changes the time step in its sixth digit, so all rounding is new
    materials: int = 0  # moves a Scene's fitted media by their errors: Re eps, then Im eps too

    def layer_cells(self, boundary: str, cells: int) -> int:
        """The base cells of an absorbing layer that had `cells` before any repair."""
        for _ in range(self.layers):
            cells = math.ceil(cells * THICKENING[boundary])
        return cells

    def padding_cells(self, step_cells: float) -> int:
        """The base cells by which the layers move outward: one step, then twice as much each time.

        A step of a quarter wave turns the sign of an echo.
        """
        return math.ceil(step_cells) * int(2**self.distance - 1)

    def run(
        self, time_s: float, courant: float, shutoff: float, dft_shutoff: float
    ) -> dict[str, float]:
        """The `run` of this rung, from the spec's. A stop rule of 0 stays off."""
        tighter = 10.0 ** min(self.run_time, 2)  # any tighter is below float32 rounding
        return {
            "run_time_s": time_s * 2**self.run_time,
            "courant": courant * (1 - 3e-6 * self.rounding),
            "shutoff": min(shutoff, SHUTOFF) / tighter**2,
            "dft_shutoff": min(dft_shutoff, DFT_SHUTOFF) / tighter,
        }
