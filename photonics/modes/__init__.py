"""A full-vector mode solver on the time-domain solver's own grid and smoothing."""
