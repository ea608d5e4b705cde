"""Shapes to smoothed media on the Yee grid, and the engine-stage checks."""
