"""From a material's name or table to a wire Medium, with the error of the fit."""

import functools
import math
import re
from dataclasses import dataclass, replace

import numpy as np

from yeeflow.photonics.materials import library
from yeeflow.photonics.materials.defaults import common_book
from yeeflow.photonics.materials.dispersion import Dispersion, span_text
from yeeflow.photonics.materials.target import DEFAULT_TOLERANCE, Target
from yeeflow.photonics.user_files import blamed_on
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.issues import Issue, YeeflowError, issue
from yeeflow.schemas.wire import Medium

Material = str | Dispersion
STEPS_PER_PERIOD = 20  # every finer time step shares one fit, so a study's rungs do
POOR_FIT = {"lossless": 2, "lossy": 10}  # times the tolerance
SCATTER = 0.03  # of k: measured metals scatter by about this much


@dataclass(frozen=True)
class Fit:
    medium: Medium
    error_n: float  # the worst over the band
    error_k: float
    source: str
    range_um: tuple[float, float]
    issues: tuple[Issue, ...] = ()

    @property
    def error(self) -> float:
        return max(self.error_n, self.error_k)


def medium_for(
    material: Material,
    band_hz: tuple[float, float],
    dt_s: float = 0.0,
    *,
    tolerance: float = DEFAULT_TOLERANCE,
    path: str | None = None,
) -> Fit:
    """A passive medium, stable at `dt_s` and below, whose n is within `tolerance` if it can be."""
    low_hz, high_hz = sorted(map(float, band_hz))
    with blamed_on(path):
        if not (0 < low_hz <= high_hz < math.inf and 0 <= dt_s < math.inf and tolerance > 0):
            message = f"Cannot fit {band_hz} Hz at a time step of {dt_s} s to within {tolerance}."
            raise YeeflowError("invalid-argument", message, "Give positive, finite numbers.")
        dt_s = max(dt_s, 1 / (STEPS_PER_PERIOD * high_hz))
        rays, axis = _rays(material, C0 / UM / high_hz, C0 / UM / low_hz)
        if axis is None:
            fit = _isotropic(rays[0], low_hz, high_hz, dt_s, tolerance)
        else:
            fit = _uniaxial(rays, axis, low_hz, high_hz, tolerance)
    return replace(fit, issues=tuple(each.model_copy(update={"path": path}) for each in fit.issues))


def index_at(material: Material, wavelength_um: float, *, path: str | None = None) -> complex:
    """n + ik; of a uniaxial crystal, the ordinary index."""
    with blamed_on(path):
        return complex(data_for(material, wavelength_um, wavelength_um).index(wavelength_um))


def data_for(material: Material, low_um: float, high_um: float) -> Dispersion:
    return _rays(material, low_um, high_um)[0][0]


def _rays(material: Material, low_um: float, high_um: float) -> tuple[list[Dispersion], int | None]:
    """One set of data, or the ordinary and extraordinary ones with the optic axis."""
    if isinstance(material, Dispersion):
        if not material.covers(low_um, high_um):
            raise library.out_of_range([material], low_um, high_um)
        return [material], None
    name, _, suffix = (part.strip() for part in material.partition(":"))
    if common_book(name) == "LiNbO3":
        name, suffix = "LiNbO3/Zelmon", suffix or "z"
    if not suffix:
        return [library.look_up(name, low_um, high_um)], None
    suffix = suffix.lower()
    if not re.fullmatch("[xyzoe]", suffix) or "/" not in name:
        raise YeeflowError(
            "unknown-material",
            f"{material[:80]!r} does not name a uniaxial crystal and an axis or ray.",
            "Write LiNbO3:x or AlN/Pastrnak:z for an optic axis, or LiNbO3:o or :e for one ray.",
        )
    if suffix in "oe":
        return [library.look_up(f"{name}-{suffix}", low_um, high_um)], None
    return [library.look_up(f"{name}-{ray}", low_um, high_um) for ray in "oe"], "xyz".index(suffix)


@functools.lru_cache(256)
def _isotropic(
    data: Dispersion, low_hz: float, high_hz: float, dt_s: float, tolerance: float
) -> Fit:
    target = Target.of(data, low_hz, high_hz, tolerance)
    medium = target.constant()
    if target.misfit(medium) > 1:
        from yeeflow.photonics.materials.poles import fit_poles  # SciPy is slow to import

        medium = fit_poles(target, dt_s)
    in_n, in_k = target.errors(medium)
    fit = Fit(medium, float(in_n.max()), float(in_k.max()), data.source, data.range_um)
    fair = tolerance * POOR_FIT["lossless" if target.lossless else "lossy"]
    if (np.maximum(in_n, in_k) <= fair + SCATTER * target.index.imag).all():
        return fit
    message = (
        f"The best passive, stable fit of {data.name} over "
        f"{span_text(C0 / UM / high_hz, C0 / UM / low_hz)} is off by up to {fit.error_n:.2g} in n "
        f"and {fit.error_k:.2g} in k."
    )
    return replace(fit, issues=(issue("material-fit-poor", message),))


def _uniaxial(
    rays: list[Dispersion], axis: int, low_hz: float, high_hz: float, tolerance: float
) -> Fit:
    """A tensor medium has no poles, so each ray keeps its mid-band index."""
    targets = [Target.of(ray, low_hz, high_hz, tolerance) for ray in rays]
    media = [target.constant() for target in targets]
    errors = [target.errors(medium) for target, medium in zip(targets, media, strict=True)]
    error_n, error_k = (float(max(ray[part].max() for ray in errors)) for part in (0, 1))
    x, y, z = (media[each == axis].permittivity for each in range(3))
    n_o, n_e = (math.sqrt(medium.permittivity) for medium in media)
    note = issue(
        "material-uniaxial",
        f"{rays[0].name.removesuffix('-o')} is uniaxial, with n_e = {n_e:.4f} along {'xyz'[axis]} "
        f"and n_o = {n_o:.4f} across it. Its dispersion and loss are left out, which is off by up "
        f"to {error_n:.2g} in n and {error_k:.2g} in k, and changes group indices.",
        severity="warning" if max(error_n, error_k) > tolerance else "info",
    )
    medium = Medium(permittivity=media[0].permittivity, permittivity_xyz=(x, y, z))
    return Fit(medium, error_n, error_k, rays[0].source, rays[0].range_um, (note,))
