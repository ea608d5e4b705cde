"""Says where the fields of a diverged run grew, and what to try."""

import numpy as np

from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import Grid
from yeeflow.solver.stepper import Stepper

SUSPECT = 0.03  # a PML that holds this share of the largest field may be feeding it


def describe_growth(stepper: Stepper, grid: Grid) -> str:
    size = np.abs(np.stack(stepper.fields([0, 1, 2]))).max(axis=0)
    overflowed = np.argwhere(~np.isfinite(size))
    if len(overflowed):  # overflow spreads evenly from where it began
        size = np.zeros_like(size)
        size[tuple(np.median(overflowed, axis=0).astype(int))] = 1
    cell = np.unravel_index(size.argmax(), size.shape)
    pairs = zip(grid.axes, map(int, cell), strict=True)
    place = ", ".join(f"{axis.name} = {axis.node_um(i):.4g}" for axis, i in pairs if axis.n > 1)
    largest, face = max(_pml_fields(size, grid), default=(0.0, ""))
    if largest > SUSPECT * size.max():
        return (
            f"The growth began near {place} µm, fed by the PML of the {face} face. A PML amplifies "
            "backward waves, as on metal films, curved guides and periodic structures: set that "
            'boundary to "absorber".'
        )
    return f"The growth began near {place} µm. Lower run.courant, and check the medium there."


def _pml_fields(size: Floats, grid: Grid) -> list[tuple[float, str]]:
    """The largest field in each PML, and the face's name."""
    return [
        (float(size.take(cells, a).max()), f"{side} {axis.name}")
        for a, axis in enumerate(grid.axes)
        if axis.boundary == "pml"
        for side, cells in (
            ("low", range(axis.interior[0])),
            ("high", range(axis.interior[1], axis.n)),
        )
        if cells
    ]
