"""The media that stand for a Scene's materials over its band."""

import math
from dataclasses import dataclass, field

import numpy as np

from yeeflow.photonics import materials
from yeeflow.photonics.layout import MaterialFit
from yeeflow.photonics.refinement import MAX_INDEX
from yeeflow.photonics.scene.material import Material
from yeeflow.photonics.scene.model import Scene
from yeeflow.photonics.scene.problems import choices, placed_at, refused
from yeeflow.schemas.constants import C0, EPS0, UM
from yeeflow.schemas.issues import Issue, YeeflowError, issue
from yeeflow.schemas.wire import Medium

NOTABLE_ERROR = 0.005  # in n or k
WEAK_LOSS_AIM = 100  # times a k that the user states: a looser fit would drop a weak loss


@dataclass(frozen=True)
class Entry:
    name: str
    path: str
    data: materials.Material
    fit: materials.Fit


@dataclass
class Palette:
    scene: Scene
    band_hz: tuple[float, float]
    fitted: dict[Medium, Entry] = field(default_factory=dict)
    issues: list[Issue] = field(default_factory=list)
    _known: dict[Material, Medium] = field(default_factory=dict)

    @property
    def middle_hz(self) -> float:
        return sum(self.band_hz) / 2

    def medium(self, material: Material, path: str) -> Medium:
        if material not in self._known:
            self._known[material] = self._medium(*self._defined(material, path))
        return self._known[material]

    def fit(self, name: str, path: str, data: materials.Material, aim: float = math.inf) -> Medium:
        aim = min(aim, self.scene.numerics.material_tolerance)
        fit = materials.medium_for(data, self.band_hz, tolerance=aim, path=path)
        self.fitted[fit.medium] = Entry(name, path, data, fit)
        self.issues += fit.issues
        return fit.medium

    def constant(self, medium: Medium, role: str) -> Medium:
        """A transparent material without its dispersion; any other medium as it is."""
        entry = self.fitted.get(medium)
        if entry is None or medium.plain or self.index(medium).imag > NOTABLE_ERROR:
            return medium
        fit = materials.medium_for(entry.data, self.band_hz, tolerance=math.inf, path=entry.path)
        plain = fit.medium.model_copy(update={"conductivity_s_per_m": 0.0})
        self.fitted[plain] = Entry(entry.name, entry.path, entry.data, fit)
        if fit.error > NOTABLE_ERROR or medium.lossy:
            message = (
                f"As {role}, {entry.name} has one index for the whole band, "
                f"{math.sqrt(plain.permittivity):.5g}, which is off by up to {fit.error_n:.2g}."
            )
            if medium.lossy:
                message += f" Its loss, a k of up to {fit.error_k:.2g}, is left out."
            fix = "With no plane wave, a numerics.material_tolerance below 1e-3 keeps all of it."
            self.issues.append(issue("scene-approximated", message, fix, path=entry.path))
        return plain

    def index(self, medium: Medium) -> complex:
        return complex(np.sqrt(medium.permittivity_at(self.middle_hz)))

    def is_metal(self, medium: Medium) -> bool:
        """Whether light dies away within a wavelength of its surface, all over the band."""
        return medium.pec or all(n.imag > 0.9 * n.real for n in self._indices(medium).values())

    def is_ever_metal(self, medium: Medium) -> bool:
        return any(n.imag > n.real for n in self._indices(medium).values())

    def wavelength_um(self, medium: Medium) -> float:
        """The shortest in the medium; in a metal, 2π skin depths."""
        indices = self._indices(medium).items()
        return min(C0 / UM / freq / min(max(abs(n), 1), MAX_INDEX) for freq, n in indices)

    def fits(self, used: set[Medium]) -> tuple[MaterialFit, ...]:
        entries = (entry for medium, entry in self.fitted.items() if medium in used)
        return tuple(MaterialFit(each.name, each.fit.error, each.fit.source) for each in entries)

    def strayed(self, medium: Medium, in_loss: bool) -> Medium:
        """Re eps moved by the whole error of the fit; with `in_loss`, a lossy Im eps as well."""
        if (entry := self.fitted.get(medium)) is None:
            return medium
        n, error_n, error_k = self.index(medium), entry.fit.error_n, entry.fit.error_k
        real = 2 * (n.real * error_n + n.imag * error_k)
        imaginary = 2 * (n.real * error_k + n.imag * error_n) * (in_loss and medium.lossy)
        if medium.poles and not medium.conductivity_s_per_m:
            # Conduction beside a pole switches off the off-diagonal smoothing, a far larger change.
            *others, pole = sorted(medium.poles, key=lambda pole: pole.delta_eps)
            own_hz, f = pole.resonance_frequency_hz, self.middle_hz
            detuning = abs(own_hz**2 - f**2 - 1j * pole.linewidth_hz * f)
            wider_hz = pole.linewidth_hz + imaginary * detuning**2 / (
                pole.delta_eps * own_hz**2 * f
            )
            poles = *others, pole.model_copy(update={"linewidth_hz": wider_hz})
            medium, imaginary = medium.model_copy(update={"poles": poles}), 0.0
        loss_s_per_m = imaginary * math.tau * self.middle_hz * EPS0
        tensor = medium.permittivity_xyz
        return medium.model_copy(
            update={
                "permittivity": medium.permittivity + real,
                "permittivity_xyz": tensor and tuple(value + real for value in tensor),
                "conductivity_s_per_m": medium.conductivity_s_per_m + loss_s_per_m,
            }
        )

    def _indices(self, medium: Medium) -> dict[float, complex]:
        freqs_hz = np.linspace(*self.band_hz, 9).tolist()
        return {freq: complex(np.sqrt(medium.permittivity_at(freq))) for freq in freqs_hz}

    def _defined(self, material: Material, path: str) -> tuple[Material, str, str]:
        """Follows the Scene's own names, each once, so that "Si" may stand for the library's."""
        seen: list[str] = []
        while (name := material.name) and name in self.scene.materials and name not in seen:
            seen.append(name)
            material, path = self.scene.materials[name], f"materials.{name}"
        return material, path, (seen[0] if seen else material.name or path)

    def _medium(self, material: Material, path: str, name: str) -> Medium:
        if material.medium:
            return material.medium
        if material.table:
            with placed_at(f"{path}.table"):
                return self.fit(name, path, materials.read_table(material.table, material.unit))
        if material.name:
            return self._named(material.name, path, name)
        if material.k and material.index:
            ends_um = [0.99 * C0 / UM / self.band_hz[1], 1.01 * C0 / UM / self.band_hz[0]]
            table = materials.table_of(ends_um, [material.index] * 2, [material.k] * 2, name)
            return self.fit(name, path, table, max(material.k * WEAK_LOSS_AIM, 1e-9))
        permittivity = material.permittivity or (material.index or 1) ** 2
        return Medium(permittivity=permittivity, conductivity_s_per_m=material.conductivity)

    def _named(self, library_name: str, path: str, name: str) -> Medium:
        if library_name.lower() == "pec":
            return Medium(permittivity=1.0, pec=True)
        try:
            return self.fit(name, path, library_name)
        except YeeflowError as error:
            if error.issue.id != "unknown-material" or not self.scene.materials:
                raise
            fix = f"{error.issue.fix} Or use the Scene's. {choices(name, self.scene.materials)}"
            raise refused(error.issue.id, path, f"is {name!r:.80}, which is unknown", fix) from None
