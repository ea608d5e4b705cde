"""A result's flux spectra and its fields at one point, as charts."""

from collections.abc import Sequence

import numpy as np

from yeeflow.photonics.plots.curves import WAVELENGTH, Chart, Curve, Part, part_of, wavelengths_um
from yeeflow.results.labels import unit_of
from yeeflow.results.result import Result
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.issues import YeeflowError

TIME_UNITS = (("fs", 1e-15), ("ps", 1e-12), ("ns", 1e-9), ("µs", 1e-6))


def flux_chart(result: Result, names: Sequence[str]) -> Chart:
    """As a share of the launched power, where that is known."""
    launched = [result.read_optional(name, "launched") for name in names]
    divisors = [np.abs(each) for each in launched if each is not None and (np.abs(each) > 0).all()]
    as_share = len(divisors) == len(names)
    curves = [
        Curve(
            name,
            wavelengths_um(result.entry(name).freqs_hz),
            result.read(name, "flux") / (divisors[number] if as_share else 1),
        )
        for number, name in enumerate(names)
    ]
    remark = "Flux counts toward +axis, so power that goes back is negative."
    if as_share:
        return Chart(curves, WAVELENGTH, "flux / launched power", None, remark)
    return Chart(curves, WAVELENGTH, "flux", unit_in(result, names[0], "flux"), remark)


def point_chart(result: Result, name: str, field: str | None, part: Part | None) -> Chart:
    """A probe's traces, or the spectrum at one point. E and H differ in unit, so one is drawn."""
    entry, labels = result.entry(name), result.labels(name)
    chosen, curves = components_of(result, name, field or min(entry.components)[0]), []
    part = part or ("abs" if entry.spectral else "real")
    time_unit, seconds = time_unit_for(labels.values(chosen[0], "t"))
    for component in chosen:
        x = labels.values(component, "f" if entry.spectral else "t")
        values, unit = result.read(name, component).ravel(), unit_in(result, name, component)
        y, quantity, unit = part_of(values, part, chosen[0][0], unit)
        x = wavelengths_um(x) if entry.spectral else x / seconds
        curves.append(Curve(f"{name} {component}", x, y))
    return Chart(curves, WAVELENGTH if entry.spectral else f"time ({time_unit})", quantity, unit)


def components_of(result: Result, name: str, field: str) -> list[str]:
    """`field` is one component, or E or H for all of its components."""
    recorded = result.entry(name).components
    if chosen := [str(each) for each in recorded if field in (each, each[0])]:
        return chosen
    message = f"Monitor {name} does not hold {field[:20]!r}."
    raise YeeflowError("invalid-argument", message, f"Use {', '.join(recorded)}.", path="field")


def unit_in(result: Result, name: str, variable: str) -> str:
    return unit_of(variable) + ("" if result.is_physical(name) else " per unit source amplitude")


def time_unit_for(times_s: Floats) -> tuple[str, float]:
    longest = np.abs(times_s).max(initial=0)
    return next((each for each in TIME_UNITS if longest < 1e5 * each[1]), ("s", 1.0))
