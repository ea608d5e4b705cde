"""Turns a scene into the flat tables that the kernels read."""
