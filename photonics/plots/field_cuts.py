"""One plane or line of a field monitor's data, read without loading the rest."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from yeeflow.photonics.plots.curves import wavelengths_um
from yeeflow.photonics.plots.cuts import unfolded
from yeeflow.photonics.plots.monitors import components_of, time_unit_for
from yeeflow.results.result import Result
from yeeflow.schemas.arrays import Floats, Ints
from yeeflow.schemas.grid import AXES, yee_offset
from yeeflow.schemas.issues import YeeflowError

MAX_PLANE_SAMPLES = 1200  # along one axis: more than the picture has pixels
MAX_LINE_SAMPLES = 100_000
TRIED_SNAPSHOTS = 40
WAVELENGTH_MATCH = 0.05


@dataclass(frozen=True)
class FieldCut:
    result: Result
    name: str
    shown: tuple[int, ...]
    slices: tuple[slice, ...]  # along x, y and z

    @classmethod
    def of(cls, result: Result, name: str, axis: str | None, position_um: float | None) -> Self:
        """A volume is cut across `axis`, by default its thinnest, and by default in the middle."""
        entry = result.entry(name)
        counts = [len(cells) for cells in entry.cells]
        varying = [a for a in range(3) if counts[a] > 1]
        normal = None if axis is None else AXES.index(axis)
        if normal is None and position_um is not None:
            raise YeeflowError("invalid-argument", "position_um needs an axis.", "Give axis too.")
        if normal is None and len(varying) == 3:
            normal = min((2, 1, 0), key=counts.__getitem__)
        shown = tuple(a for a in varying if a != normal) or tuple(varying)
        most = MAX_PLANE_SAMPLES if shown[1:] else MAX_LINE_SAMPLES
        slices = [slice(0, count, -(-count // most)) for count in counts]
        for a in set(varying) - set(shown):
            places = result.labels(name).values(entry.components[0], AXES[a]) + result.origin_um[a]
            sim = result.stored_spec.sim
            index = 0 if sim and sim.symmetry[a] and not entry.cells[a][0] else counts[a] // 2
            if position_um is not None:
                index = _nearest(places, position_um, np.diff(places).max(), "position_um")
            slices[a] = slice(index, index + 1)
        return cls(result, name, shown, tuple(slices))

    def places_um(self, component: str, axis: int) -> Floats:
        """In the Simulation's coordinates."""
        return self._unfolded(component, axis)[0]

    def read(self, components: list[str], sample: int) -> NDArray[Any]:
        """Along the shown axes. Of several components, their vector's length at the first."""
        selection = (slice(sample, sample + 1), *self.slices[::-1])
        parts = [self.result.read(self.name, each, selection)[0].T for each in components]
        values = parts[0] if len(parts) == 1 else np.linalg.norm(np.array(parts, complex), axis=0)
        values = values.reshape([values.shape[a] for a in self.shown])
        for along, axis in enumerate(self.shown):
            places, index = self._unfolded(components[0], axis)
            # At a magnetic mirror, the components that lie on it are even and the others odd.
            parity = self._mirror(axis) * (-1 if yee_offset(components[0], axis) else 1)
            signs = np.where(places < 0, 1 if components[1:] else parity, 1).astype(np.int8)
            values = (values.take(index, along).swapaxes(along, -1) * signs).swapaxes(along, -1)
        return np.asarray(values)

    def _mirror(self, axis: int) -> int:
        """Of an axis along which the monitor's region begins at a mirror."""
        sim, first = self.result.stored_spec.sim, self.result.entry(self.name).cells[axis][0]
        return sim.symmetry[axis] if sim and axis in self.shown and not first else 0

    def _unfolded(self, component: str, axis: int) -> tuple[Floats, Ints]:
        places = self.result.labels(self.name).values(component, AXES[axis])
        return unfolded(places[self.slices[axis]], self._mirror(axis))

    def sample_at(self, wavelength_um: float | None, time_s: float | None) -> int:
        """By default the middle frequency, or the snapshot with the strongest field."""
        entry = self.result.entry(self.name)
        if (time_s if entry.spectral else wavelength_um) is not None:
            key = "wavelength_um" if entry.spectral else "time_s"
            raise YeeflowError(
                "invalid-argument", f"Monitor {self.name} is a {entry.type}.", f"Use {key}."
            )
        if entry.spectral:
            return frequency_index(np.array(entry.freqs_hz), wavelength_um)
        if not len(times_s := self.times_s(entry.components[0])):
            message = f"The run ended before monitor {self.name} took a snapshot."
            raise YeeflowError("invalid-argument", message, "Lower its interval_steps.")
        if time_s is not None:
            return _nearest(times_s, time_s, np.diff(times_s, prepend=0).max(), "time_s")
        own = components_of(self.result, self.name, min(entry.components)[0])
        return max(self.spread(TRIED_SNAPSHOTS), key=lambda n: np.abs(self.read(own, n)).sum())

    def strongest(self, sample: int) -> str:
        """The component with most energy: of E, if there is any."""
        own = components_of(self.result, self.name, min(self.result.entry(self.name).components)[0])
        return max(own, key=lambda each: np.linalg.norm(self.read([each], sample).astype(complex)))

    def spread(self, most: int) -> range:
        count = self.result.entry(self.name).shape[0]
        return range(0, count, -(-count // most))

    def times_s(self, component: str) -> Floats:
        return self.result.labels(self.name).values(component, "t")

    def moment(self, component: str, sample: int) -> str:
        if (entry := self.result.entry(self.name)).spectral:
            return f"{wavelengths_um(entry.freqs_hz)[sample]:.5g} µm"
        unit, seconds = time_unit_for(times_s := self.times_s(component))
        return f"t = {times_s[sample] / seconds:.5g} {unit}"


def frequency_index(freqs_hz: Floats, wavelength_um: float | None) -> int:
    """The nearest to a wavelength, or the middle one."""
    if wavelength_um is None:
        return int(np.argsort(freqs_hz)[len(freqs_hz) // 2])
    reach_um = WAVELENGTH_MATCH * wavelength_um
    return _nearest(wavelengths_um(freqs_hz), wavelength_um, reach_um, "wavelength_um")


def _nearest(recorded: Floats, wanted: float, reach: float, key: str) -> int:
    if not recorded.min() - reach <= wanted <= recorded.max() + reach:
        fix = f"The data runs from {recorded.min():.6g} to {recorded.max():.6g}."
        raise YeeflowError("invalid-argument", f"{key} is {wanted:.6g}.", fix, path=key)
    return int(np.abs(recorded - wanted).argmin())
