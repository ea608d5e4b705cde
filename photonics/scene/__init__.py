"""Scenes: devices in physical terms, free of any mesh."""
