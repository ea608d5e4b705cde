"""Touchstone files, and the laws that the S-matrix of a passive, linear device obeys."""

from yeeflow.photonics.touchstone.files import write_touchstone
from yeeflow.photonics.touchstone.report import PhysicsReport, check_file, check_network

__all__ = ["PhysicsReport", "check_file", "check_network", "write_touchstone"]
