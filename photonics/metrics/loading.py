"""From what a user hands over to a Metric. A new kind of metric joins the union here."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from yeeflow.photonics.layout import Layout, lay_out
from yeeflow.photonics.metrics.absorption import AbsorptionMetric
from yeeflow.photonics.metrics.arithmetic import DecibelMetric, RatioMetric, SumMetric
from yeeflow.photonics.metrics.bands import BandsMetric
from yeeflow.photonics.metrics.base import Metric
from yeeflow.photonics.metrics.cross_section import CrossSectionMetric
from yeeflow.photonics.metrics.diffraction import DiffractionMetric
from yeeflow.photonics.metrics.emission import EmissionMetric
from yeeflow.photonics.metrics.far_field import FarFieldMetric
from yeeflow.photonics.metrics.features import OverBandMetric, PeakMetric
from yeeflow.photonics.metrics.field import FieldMetric
from yeeflow.photonics.metrics.flux import FluxMetric
from yeeflow.photonics.metrics.function import FunctionMetric
from yeeflow.photonics.metrics.mode import ModeMetric
from yeeflow.photonics.metrics.mode_share import ModeShareMetric
from yeeflow.photonics.metrics.mode_volume import ModeVolumeMetric
from yeeflow.photonics.metrics.resonance import ResonanceMetric
from yeeflow.photonics.metrics.resonances import ResonancesMetric
from yeeflow.photonics.metrics.s_parameter import SParameterMetric
from yeeflow.photonics.scene.recognition import AnySpec, load_spec
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.json_text import check_argument_size
from yeeflow.schemas.spec import parse
from yeeflow.schemas.wire import Simulation

DeclaredMetric = Annotated[
    FluxMetric
    | ResonanceMetric
    | ResonancesMetric
    | ModeVolumeMetric
    | BandsMetric
    | DiffractionMetric
    | FarFieldMetric
    | CrossSectionMetric
    | AbsorptionMetric
    | EmissionMetric
    | ModeShareMetric
    | FieldMetric
    | SParameterMetric
    | ModeMetric
    | DecibelMetric
    | RatioMetric
    | SumMetric
    | OverBandMetric
    | PeakMetric,
    Field(discriminator="kind"),
]
for derived in (DecibelMetric, RatioMetric, SumMetric, OverBandMetric, PeakMetric):
    derived.model_rebuild()  # their parts are of any kind, which only this module can name
_DECLARED: TypeAdapter[Metric] = TypeAdapter(DeclaredMetric, config=ConfigDict(defer_build=True))

MetricLike = Metric | Mapping[str, Any] | str | Callable[[Any], Any]


def load_metric(metric: MetricLike) -> Metric:
    """Read a model, an object, JSON text, the path of a .json file, or a function of a Result."""
    if isinstance(metric, Metric):
        return metric
    if callable(metric):
        name = getattr(metric, "__name__", type(metric).__name__)
        return FunctionMetric(name=name, function=metric)
    try:
        document = parse(metric)
    except YeeflowError as error:
        message = f"The metric is not a JSON object. {error.issues[0].message}"
        raise YeeflowError("metric-invalid", message, path="metric") from None
    check_argument_size("metric", document)
    try:
        return _DECLARED.validate_python(document)
    except ValidationError as error:
        first = error.errors()[0]
        path = ".".join(["metric", *map(str, first["loc"][1:])])[:200]
        path += ".kind" * first["type"].startswith("union_tag")
        message = f"{path}: {first['msg'][:300]}."
        raise YeeflowError("metric-invalid", message, path=path) from None


def layout_for(spec: AnySpec, metric: Metric) -> Layout:
    """The spec on its own mesh, with what the metric needs. Raises if it cannot be measured."""
    loaded = load_spec(spec)
    adapted = metric.unmeshed(loaded) if isinstance(loaded, Simulation) else metric.adapt(loaded)
    layout = lay_out(adapted)
    layout = replace(layout, simulation=metric.prepare(layout.simulation))
    metric.check_layout(layout)
    return layout
