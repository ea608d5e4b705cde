"""Refinement, error estimates and the evidence of a study."""
