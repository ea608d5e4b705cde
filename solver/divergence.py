"""Says where the fields of a diverged run grew, and what to try."""

import numpy as np

from yeeflow.schemas.grid import Grid
from yeeflow.solver.stepper import Stepper


def describe_growth(stepper: Stepper, grid: Grid) -> str:
    size = np.abs(np.stack(stepper.fields([0, 1, 2]))).max(axis=0)
    overflowed = np.argwhere(~np.isfinite(size))
    # Overflow spreads evenly from where it began.
    cell = (
        np.median(overflowed, axis=0)
        if len(overflowed)
        else np.unravel_index(size.argmax(), size.shape)
    )
    pairs = list(zip(grid.axes, map(int, cell), strict=True))
    place = ", ".join(f"{axis.name} = {axis.node_um(i):.4g}" for axis, i in pairs if axis.n > 1)
    faces = [
        f"{'low' if i < axis.n / 2 and not axis.mirror else 'high'} {axis.name}"
        for axis, i in pairs
        if axis.boundary == "pml"
        and not (axis.interior[0] + 2) * (not axis.mirror) <= i < axis.interior[1] - 2
    ]
    if faces:
        return (
            f"The growth began near {place} µm, in the PML of the {' and '.join(faces)} face. "
            "A PML amplifies backward waves, as in metal, curved guides and periodic structures: "
            'set that boundary to "absorber".'
        )
    return (
        f"The growth began near {place} µm. Lower run.courant and check the medium there; if a "
        'periodic structure or metal reaches a PML, set that boundary to "absorber".'
    )
