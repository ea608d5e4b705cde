"""Metrics made of other metrics. A study judges the derived number itself, rung by rung, so its
uncertainty holds whatever the parts' errors have in common.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, Metric
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation

if TYPE_CHECKING:
    from yeeflow.photonics.layout import Layout
    from yeeflow.photonics.scene.model import Scene
    from yeeflow.results.result import Result


class DerivedMetric(Metric):
    """Parts whose runs differ only in their monitors share one."""

    of: object

    @property
    def parts(self) -> tuple[Metric, ...]:
        return self.of if isinstance(self.of, tuple) else (self.of,)

    def combine(self, parts: Sequence[Measurement]) -> Measurement:
        raise NotImplementedError

    @property
    def spectral(self) -> bool:
        return all(part.spectral for part in self.parts)

    @property
    def needs_decay(self) -> bool:
        return any(part.needs_decay for part in self.parts)

    @property
    def follows_source_strength(self) -> bool:
        return any(part.follows_source_strength for part in self.parts)

    @property
    def follows_thickness(self) -> bool:
        return any(part.follows_thickness for part in self.parts)

    def adapt(self, scene: Scene) -> Scene:
        return reduce(lambda adapted, part: part.adapt(adapted), self.parts, scene)

    def check_layout(self, layout: Layout) -> None:
        for part in self.parts:
            part.check_layout(layout)

    def runs_of(self, layout: Layout) -> dict[str, Simulation]:
        return _merged([part.runs_of(layout) for part in self.parts])

    def unmeshed(self, sim: Simulation) -> Simulation:
        specs = {part.unmeshed(sim) for part in self.parts}
        return specs.pop() if len(specs) == 1 else sim

    def prepare(self, sim: Simulation) -> Simulation:
        """Parts that wait for different resonances cannot share a stop rule."""
        prepared = reduce(lambda spec, part: part.prepare(spec), self.parts, sim)
        agreed = len({part.prepare(sim).run for part in self.parts}) == 1
        return prepared if agreed else prepared.model_copy(update={"run": sim.run})

    def reduce(self, results: Mapping[str, Result]) -> Measurement:
        return self._derived(
            [part.finite(part.reduce(_own(results, n))) for n, part in enumerate(self.parts)]
        )

    def remark(self, measured: Measurement) -> str:
        pairs = zip(self.parts, measured.parts, strict=False)
        return " ".join(dict.fromkeys(filter(None, (part.remark(own) for part, own in pairs))))

    def follow(self, cells_um: Sequence[float], rungs: Sequence[Measurement]) -> list[Measurement]:
        tracks = [
            part.follow(cells_um, [rung.parts[n] for rung in rungs])[::-1]
            for n, part in enumerate(self.parts)
        ]
        return [self._derived(parts) for parts in zip(*tracks, strict=False)][::-1]

    def like(self, wanted: Measurement, measured: Measurement) -> Measurement | None:
        trios = zip(self.parts, wanted.parts, measured.parts, strict=True)
        parts = [found for part, *pair in trios if (found := part.like(*pair))]
        return self._derived(parts) if len(parts) == len(self.parts) else None

    def _derived(self, parts: Sequence[Measurement]) -> Measurement:
        """A part's sampling error carries over as the change that it could make."""
        with np.errstate(all="ignore"):  # `finite` reports what is not
            measured = self.combine(parts)
            errors = [measured.sampling_error] if measured.sampling_error else []
            for n, part in enumerate(parts):
                if part.sampling_error:
                    moved = replace(part, values=tuple(np.add(part.values, part.sampling_error)))
                    values = self.combine([*parts[:n], moved, *parts[n + 1 :]]).values
                    errors.append(tuple(np.abs(np.subtract(values, measured.values))))
        error = tuple(np.sum(errors, axis=0).tolist()) if errors else ()
        return replace(measured, parts=tuple(parts), sampling_error=error)


def invalid(message: str, fix: str) -> YeeflowError:
    return YeeflowError("metric-invalid", message, fix, path="metric.of")


def _merged(by_part: Sequence[Mapping[str, Simulation]]) -> dict[str, Simulation]:
    main, others = by_part[0][MAIN_RUN], {}
    for n, runs in enumerate(by_part):
        for name, sim in runs.items():
            if name == MAIN_RUN and (shared := _shared(main, sim)):
                main = shared
            else:
                others[f"p{n}-{name}"] = sim
    return {MAIN_RUN: main, **others}


def _shared(one: Simulation, other: Simulation) -> Simulation | None:
    monitors = tuple(dict.fromkeys(one.monitors + other.monitors))
    both = one.model_copy(update={"monitors": monitors})
    distinct = len({monitor.name.lower() for monitor in monitors}) == len(monitors)
    return both if distinct and both == other.model_copy(update={"monitors": monitors}) else None


def _own(results: Mapping[str, Result], index: int) -> dict[str, Result]:
    prefix = f"p{index}-"
    own = {n.removeprefix(prefix): result for n, result in results.items() if n.startswith(prefix)}
    return {MAIN_RUN: results[MAIN_RUN], **own}
