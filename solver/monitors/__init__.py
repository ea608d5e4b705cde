"""Turns recorded samples into traces, phasors and flux."""
