"""Taichi code: the update, written once, and one schedule each for CPUs and GPUs."""
