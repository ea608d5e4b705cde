"""The exact share of a box that lies behind a plane."""

import numpy as np

from yeeflow.schemas.arrays import Floats


def share_behind(level: Floats, rise: Floats) -> Floats:
    """The share of each box in which a linear function is negative.

    `level` is its value at the centre, and `rise` (3, boxes) its change across each axis.
    The cubic is written so that no vanishing rise divides a finite difference.
    """
    x, y, z = np.abs(rise)
    floor = 1e-12 * (x + y + z) + 1e-30
    small = np.maximum(np.minimum(np.minimum(x, y), z), floor)
    large = np.maximum(np.maximum(np.maximum(x, y), z), floor)
    middle = np.maximum(x + y + z - small - large, floor)
    depth = np.maximum((small + middle + large) / 2 - np.abs(level), 0)

    def corner(t: Floats) -> Floats:
        """The mean of max(t - s, 0)² / 2 for s from 0 to `small`."""
        t = np.maximum(t, 0)
        cubic, quadratic = t * t * t / (6 * small), t * (t - small) / 2 + small * small / 6
        return np.asarray(np.where(t < small, cubic, quadratic))

    wedge = (corner(depth) - corner(depth - middle) - corner(depth - large)) / middle
    lesser = np.where(depth < small + middle, wedge, depth - (small + middle) / 2) / large
    return np.asarray(np.where(level > 0, lesser, 1 - lesser))
