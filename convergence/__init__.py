"""Refinement, error estimates and the evidence of a study."""

from yeeflow.convergence.estimator import Assessment, assess

__all__ = ["Assessment", "assess"]
