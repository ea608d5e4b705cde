"""Short ways to state, refuse and measure Scenes."""

import numpy as np
import pytest

from benchmarks.studies.in_process import solved
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.metrics.loading import layout_for, load_metric
from yeeflow.raster.rasterise import structure_at
from yeeflow.results.result import open_result
from yeeflow.schemas.issues import YeeflowError

DIPOLE = {"type": "dipole", "polarization": "Ez"}


def scene(*objects, **keys):
    return {"dimensions": 2, "band": "1 um", "objects": list(objects), **keys}


def block(material=2, **keys):
    return {"type": "box", "material": material, **keys}


def guide(*segments, **keys):
    path = {"name": "bus", "type": "path", "material": 2, "width": "400 nm"}
    return path | {"segments": list(segments)} | keys


def refusal(spec):
    with pytest.raises(YeeflowError) as caught:
        lay_out(spec)
    assert caught.value.issue.id == "spec-rejected"
    return caught.value.issues[0]


def index_at(layout, *points_um):
    """The lossless index at points in the Scene's coordinates."""
    sim = layout.simulation
    points = np.array([[*point, 0, 0][:3] for point in points_um]) - layout.origin_um
    media = [part.medium.permittivity_at(layout.freqs_hz[0]).real for part in sim.structures]
    permittivities = np.array([*media, sim.background.permittivity])
    return np.sqrt(permittivities[structure_at(sim, *points.T)]).round(9).tolist()


def results_of(spec, metric, folder):
    layout = layout_for(spec, metric)
    runs = metric.runs_of(layout).items()
    return {name: open_result(solved(sim, folder, layout)) for name, sim in runs}


def measured(spec, metric, folder):
    metric = load_metric(metric)
    return np.array(metric.reduce(results_of(spec, metric, folder)).values)


def flux(normalize="incident", **terms):
    return {"kind": "flux", "terms": terms, "normalize": normalize}
