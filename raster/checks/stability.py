"""Specs whose fields would grow without bound, or that the time step cannot carry."""

import math
from collections.abc import Iterator

from yeeflow.raster.checks.refusal import refusal
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import Issue
from yeeflow.schemas.wire import Medium, Simulation


def issues(sim: Simulation, grid: Grid) -> Iterator[Issue]:
    yield from _media(sim, grid)
    for axis in grid.axes:
        if axis.mirror and axis.wraps:
            problem = f"puts a mirror on {axis.name}, whose {axis.boundary} faces have no wall"
            yield refusal("symmetry", problem, "Remove the mirror or change that boundary.")
    nyquist_hz = 0.5 / grid.dt_s
    for i, source in enumerate(sim.sources):
        if (f0 := source.source_time.freq0_hz) >= nyquist_hz:
            yield refusal(
                f"sources[{i}].source_time.freq0_hz",
                f"is {f0:.6g}, but the time step carries only up to {nyquist_hz:.4g} Hz",
                "Give the frequency in hertz and dl_um in µm, with 10 or more cells a wavelength.",
            )


def _media(sim: Simulation, grid: Grid) -> Iterator[Issue]:
    # A one-cell Bloch axis has a derivative, though the time step does not count it.
    bloch = sum(
        (C0 * grid.dt_s / UM * math.sin(axis.bloch_k_per_um * axis.dl_um / 2) / axis.dl_um) ** 2
        for axis in grid.axes
        if axis.n == 1
    )
    needed = sim.run.courant**2 + bloch
    places = {Medium(permittivity=sim.background.permittivity): "background"}
    for i, structure in enumerate(sim.structures):
        if not structure.medium.pec:
            places.setdefault(structure.medium, f"structures[{i}].medium")
    for medium, place in places.items():
        if (lowest := _nyquist_permittivity(medium, grid.dt_s)) >= needed:
            continue
        if not medium.dispersive:
            cause = "a one-cell bloch axis adds to the Courant sum"
        elif lowest == -math.inf:
            cause = f"a Lorentz pole lies above 1/(π·dt) = {1 / (math.pi * grid.dt_s):.4g} Hz"
        else:
            cause = f"its poles leave a permittivity of {lowest:.4g}, where {needed:.4g} is needed"
        courant = sim.run.courant * _stable_share(medium, grid.dt_s, needed)
        fix = f"Set run.courant to {0.99 * courant:.3g} or less"
        yield refusal(
            place,
            f"is unstable at this time step: {cause}",
            fix + (", refine the mesh, or refit the poles." if medium.dispersive else "."),
        )


def _nyquist_permittivity(medium: Medium, dt_s: float) -> float:
    """The discrete permittivity at the highest frequency that the time step carries."""
    if medium.permittivity_data:
        return min(medium.permittivity_data.values)
    permittivity = min(medium.permittivity_xyz or [medium.permittivity])
    for pole in medium.lorentz_poles:
        x = (math.pi * pole.resonance_frequency_hz * dt_s) ** 2
        if x >= 1:
            return -math.inf
        permittivity -= pole.delta_eps * x / (1 - x)
    return permittivity - sum((math.pi * p.plasma_frequency_hz * dt_s) ** 2 for p in medium.drude)


def _stable_share(medium: Medium, dt_s: float, needed: float) -> float:
    """The largest stable fraction of the time step, to 2%."""
    share = 1.0
    for factor in (0.5, 0.98):
        while _nyquist_permittivity(medium, dt_s * share * factor) < needed * (share * factor) ** 2:
            share *= factor
    return share * 0.98
