"""Ports: launching their modes, measuring the waves that pass them, and S-matrices."""
