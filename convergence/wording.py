"""A study's outcome in words: one sentence to quote, and what to do next."""

import math

from yeeflow.convergence.error_budget import Finding
from yeeflow.convergence.planner import Verdict
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.refinement.scales import cells_per_wavelength
from yeeflow.convergence.surfaces import has_curved_metal
from yeeflow.convergence.trials import Trial
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Simulation

PART_NAMES = {
    "mesh": "the mesh",
    "run_time": "the run time",
    "layers": "the absorbing layers",
    "distance": "the distance to the layers",
    "materials": "the fits to the materials' data (see numerics.material_tolerance)",
    "sampling": "too few frequencies or directions",
    "float32": "float32 rounding",
}


def with_error(value: float, uncertainty: float | None) -> str:
    """The value to the digits that its uncertainty supports."""
    if not uncertainty:
        return f"{value:.6g}" + ("" if uncertainty is None else " ± 0")
    digits = (
        2 + math.floor(math.log10(abs(value) or uncertainty)) - math.floor(math.log10(uncertainty))
    )
    return f"{value:#.{min(max(digits, 2), 12)}g}".rstrip(".") + f" ± {uncertainty:.2g}"


def sentence(label: str, finding: Finding, total: Floats | None, index: int) -> str:
    if not finding.rungs:
        return f"{label} was not measured."
    first, last = finding.rungs[0], finding.rungs[-1]
    measurement = last.measurement
    assert measurement is not None
    number = with_error(finding.value[index], None if total is None else total[index])
    unit = "" if measurement.unit in (None, "1") else f" {measurement.unit}"
    where = ""
    if len(finding.value) > 1:
        freqs = measurement.freqs_hz
        place = f"{freqs[index] / 1e12:.6g} THz" if freqs else f"index {index}"
        where = f" at {place}, the least certain of {len(finding.value)} values"
    claim = "(no error bar), on the finest of" if total is None else "(95%), extrapolated from"
    meshes = f"{len(finding.rungs)} meshes of {_nm(first.cell_um)} to {_nm(last.cell_um)} nm"
    if first is last:
        claim, meshes = "(no error bar), on", f"one mesh of {_nm(last.cell_um)} nm"
    order = f", order {finding.order:.1f}" if finding.order else ""
    return (
        f"{label} = {number}{unit}{where} {claim} {meshes} (up to "
        f"{cells_per_wavelength(last.sim):.0f} cells per wavelength{order}), with "
        f"{_smoothing(last.sim)}, {_dispersion(last.sim)} and {_layers(last.sim)}."
    )


def interpretation(name: str, verdict: Verdict, index: int) -> str:
    finding, cost = verdict.finding, verdict.to_reach
    if name == "converged":
        return (
            "Converged: the exact answer for this geometry and these materials lies within the "
            "uncertainty, with 95% confidence. Errors in the model itself are not included."
        )
    if name == "not_converged":
        largest = max(finding.parts, key=lambda part: finding.parts[part][index])
        words = [
            "Not converged: the error bar holds, but it is wider than the tolerance, and its "
            f"largest part comes from {PART_NAMES[largest]}."
        ]
    else:
        words = ["Inconclusive: there is no error bar, so do not rely on the value."]
        if finding.uncertainty is None:
            words.append(finding.reason)
    words.append(verdict.why)
    if cost and verdict.stop_reason == "budget":
        goal = "The tolerance" if name == "not_converged" else "A first error bar"
        seconds, gigabytes = _plain(cost.seconds, 2), _plain(cost.memory_bytes / 1e9, 2)
        words.append(
            f"{goal} would need cells of about {_nm(cost.dl_um, 2)} nm, a rung of {seconds} s and "
            f"{gigabytes} GB. Run again in the same folder with a larger budget_s: finished runs "
            "are kept."
        )
    elif name == "not_converged":
        words.append("Ask for a looser tolerance, or allow more time for repairs.")
    return " ".join(filter(None, words))


def repairs(settings: Knobs, finest: Trial) -> list[str]:
    done = {
        "run_time": f"The run was made {2**settings.run_time} times as long, with a tighter stop.",
        "layers": f"The layers were thickened to {_layers(finest.sim)}.",
        "distance": "The layers were moved outward.",
    }
    return [text for knob, text in done.items() if getattr(settings, knob)]


def _plain(number: float, digits: int) -> str:
    """So many significant digits, with 120 for 1.2e+02."""
    return f"{float(f'{number:.{digits}g}'):g}"


def _nm(length_um: float, digits: int = 3) -> str:
    return _plain(length_um * 1e3, digits)


def _smoothing(sim: Simulation) -> str:
    if not sim.subpixel:
        return "no smoothing"
    return f"{sim.subpixel_method} smoothing" + " (curved metal staircased)" * has_curved_metal(sim)


def _dispersion(sim: Simulation) -> str:
    poles = max((len(s.medium.lorentz_poles + s.medium.drude) for s in sim.structures), default=0)
    return f"{poles}-pole dispersion" if poles else "no dispersion"


def _layers(sim: Simulation) -> str:
    kinds = []
    for boundary, name in (("pml", "PML"), ("absorber", "absorber")):
        axes = [axis for axis in Grid.of(sim).axes if axis.layers and axis.boundary == boundary]
        if depths_um := [axis.layer_depth_um for axis in axes]:
            ends = dict.fromkeys(f"{end(depths_um):.3g}" for end in (min, max))
            kinds.append(f"{' to '.join(ends)} µm of {name}")
    return " and ".join(kinds) or "no absorbing layers"
