"""Prefect flows, and the engine process that hosts them."""
