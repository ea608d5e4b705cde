"""Solves a metric's runs in this process, and reduces them."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.studies.in_process import solved
from yeeflow import Result, load_simulation
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.metrics.loading import load_metric
from yeeflow.raster.checks import engine_issues
from yeeflow.schemas.canonical import canonical_document


@cache
def _solves():
    return tempfile.TemporaryDirectory()


def result_of(spec, layout=None):
    sim = load_simulation(canonical_document(load_simulation(spec)))
    assert [found.message for found in engine_issues(sim) if found.severity == "error"] == []
    return Result(solved(sim, Path(_solves().name), layout))


def measured(spec, metric):
    metric, layout = load_metric(metric), lay_out(spec)
    metric.check_layout(layout)
    results = {name: result_of(sim, layout) for name, sim in metric.runs_of(layout).items()}
    return metric.finite(metric.reduce(results))


def values(spec, metric):
    return np.array(measured(spec, metric).values)


def read(spec, metric):
    """From the spec's own monitors alone."""
    return np.array(load_metric(metric).reduce({"main": result_of(spec)}).values)
