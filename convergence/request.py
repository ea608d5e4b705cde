"""What a study is asked to do, checked before anything runs."""

import math
import numbers
from dataclasses import dataclass

from yeeflow.convergence.error_budget import Tolerance
from yeeflow.convergence.evidence import DEFAULT_BUDGET_S
from yeeflow.convergence.refinement.builders import Builder, builder_ladder
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.refinement.ladder import Ladder, spec_ladder
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.metrics.base import Metric
from yeeflow.photonics.metrics.loading import MetricLike, load_metric
from yeeflow.photonics.scene.recognition import AnySpec, load_spec
from yeeflow.schemas.canonical import digest
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation

DEFAULT_RTOL = 0.01


@dataclass(frozen=True)
class Study:
    subject: AnySpec | Builder
    spec_sha256: str
    metric: Metric
    tolerance: Tolerance
    ladder: Ladder
    warnings: tuple[str, ...] = ()  # where the Simulation may not be the Scene that was meant


def checked_study(
    spec: AnySpec | Builder,
    metric: MetricLike,
    atol: float | None = None,
    rtol: float | None = None,
    budget_s: float = DEFAULT_BUDGET_S,
    coarsest_dl_um: float | None = None,
) -> Study:
    """With neither tolerance the aim is 1%; with one, the other is 0."""
    for name, number, zero_fits in (
        ("atol", atol, True),
        ("rtol", rtol, True),
        ("budget_s", budget_s or 0, False),
        ("coarsest_dl_um", coarsest_dl_um, False),
    ):
        real = isinstance(number, numbers.Real) and not isinstance(number, bool)
        if number is not None and not (real and 0 <= number < math.inf and (number or zero_fits)):
            fix = f"Give a finite number {'of 0 or more' if zero_fits else 'above 0'}."
            raise YeeflowError("invalid-argument", f"{name} is {number!r:.80}.", fix, path=name)
    if atol is None and rtol is None:
        rtol = DEFAULT_RTOL
    if not (atol or rtol):
        fix = "Give atol in the metric's unit, or rtol as a fraction, such as 0.01."
        raise YeeflowError("invalid-argument", "The tolerance is 0.", fix, path="atol")
    tolerance, measure = Tolerance(float(atol or 0), float(rtol or 0)), load_metric(metric)
    if callable(spec):
        ladder = builder_ladder(spec, measure, coarsest_dl_um)
        return Study(spec, digest(ladder(Knobs()).sim), measure, tolerance, ladder)
    if coarsest_dl_um:
        message = "coarsest_dl_um is for builders; a spec's first rung is chosen for it."
        raise YeeflowError("invalid-argument", message, "Leave it out.", path="coarsest_dl_um")
    if isinstance(loaded := load_spec(spec), Simulation):
        return Study(loaded, digest(loaded), measure, tolerance, spec_ladder(loaded, measure))
    from yeeflow.convergence.refinement.scenes import scene_ladder

    ladder, issues = scene_ladder(loaded, measure), lay_out(measure.adapt(loaded)).issues
    warnings = tuple(found.message for found in issues if found.severity == "warning")
    return Study(loaded, spec_digest(loaded), measure, tolerance, ladder, warnings)


def spec_digest(spec: AnySpec) -> str:
    """What binds a study to its spec."""
    if isinstance(loaded := load_spec(spec), Simulation):
        return digest(loaded)
    from yeeflow.convergence.refinement.scenes import scene_digest

    return scene_digest(loaded)
