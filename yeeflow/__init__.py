"""An FDTD solver for photonics, with error bars."""
