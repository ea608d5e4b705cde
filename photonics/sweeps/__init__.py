"""Sweeps: which points to solve, the table of what they gave, and an emulator fitted to it."""
