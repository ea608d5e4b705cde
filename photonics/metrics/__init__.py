"""Metrics: each names the runs that it needs, and reduces their Results to numbers."""
