"""The rungs of a builder: a Python function that gives a spec for a cell size in µm."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from yeeflow.convergence.refinement.base_mesh import own_axes
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.refinement.ladder import Ladder, prepared
from yeeflow.convergence.refinement.remeshing import Remesher, Rung
from yeeflow.convergence.refinement.sameness import require_same_problem
from yeeflow.convergence.refinement.scales import coarsening
from yeeflow.photonics.metrics.base import Metric
from yeeflow.photonics.refinement import FIRST_LEVEL
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.spec import Spec, load_simulation
from yeeflow.schemas.wire import Simulation

Builder = Callable[[float], Spec]
SAMPLE_DL_UM = 0.02  # only to learn the wavelength and the sizes


def builder_ladder(builder: Builder, metric: Metric, coarsest_dl_um: float | None) -> Ladder:
    """Raises YeeflowError `cannot-refine` if the problem changes from one cell size to the next."""

    @cache
    def build(dl_um: float) -> Simulation:
        try:
            return prepared(load_simulation(builder(dl_um)), metric)
        except YeeflowError:
            raise
        except Exception as error:
            message = f"The builder raised {type(error).__name__} at {dl_um:.6g} µm: {error}"
            fix = "Correct it, or pass a coarsest_dl_um at which it works."
            raise YeeflowError("spec-rejected", message, fix) from error

    sample = build(coarsest_dl_um or SAMPLE_DL_UM)
    wanted_um = FIRST_LEVEL * (coarsest_dl_um or SAMPLE_DL_UM * coarsening(sample))
    for finer in range(8):  # the builder's layers may be too few on the coarsest meshes
        unit_um = _dividing(sample, wanted_um * 0.8**finer)
        try:
            first = build(unit_um / FIRST_LEVEL)
            break
        except YeeflowError:
            if coarsest_dl_um or finer == 7:
                raise

    @cache
    def ladder(knobs: Knobs) -> Rung:
        sim = build(unit_um / knobs.level)
        if knobs.level > FIRST_LEVEL:
            require_same_problem(first, sim, metric)
        return Remesher(sim, own_axes(sim), 1, 1, metric.spectral).rung(knobs, 1)

    for level in range(FIRST_LEVEL, 2 * FIRST_LEVEL + 1):  # refuse before any solve
        ladder(Knobs(level))
    return ladder


def _dividing(sim: Simulation, wanted_um: float) -> float:
    """A length near the wanted one that divides every period and distance between walls."""
    rigid_um = [
        Fraction(size_um).limit_denominator(10**6)
        for size_um, axis in zip(sim.size_um, Grid.of(sim).axes, strict=True)
        if axis.n > 1 and not axis.layers and not axis.graded
    ]
    denominator = math.lcm(*(length.denominator for length in rigid_um))
    common_um = math.gcd(*(int(length * denominator) for length in rigid_um)) / denominator
    if common_um < wanted_um / 4:
        return wanted_um
    return common_um / math.ceil(common_um / wanted_um - 1e-9)
