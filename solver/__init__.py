"""Simulation in, recording out: pack, step, record."""
