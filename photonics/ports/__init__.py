"""Ports: launching their modes, measuring the waves that pass them, and S-matrices."""

from yeeflow.photonics.ports.launch import excite

__all__ = ["excite"]
