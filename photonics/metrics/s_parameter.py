"""The `s_parameter` metric: one entry of the S-matrix of a spec with ports."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from yeeflow.photonics.layout import Layout, lay_out, layout_of
from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, unsupported
from yeeflow.photonics.metrics.spectrum import SpectrumMetric
from yeeflow.photonics.plain_ports import with_plain_ports
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import PointDipole, Simulation
from yeeflow.schemas.wire.base import Text

if TYPE_CHECKING:
    from yeeflow.photonics.ports.network import Network
    from yeeflow.results.result import Result

_UNITS = {"db": "dB", "phase": "rad"}


class SParameterMetric(SpectrumMetric):
    """The wave that leaves one port, over the wave that enters one. Each run solves its modes."""

    kind: Literal["s_parameter"] = "s_parameter"
    port_in: Text = Field(description='"in" for its first mode, or "in:TM0".')
    port_out: Text = Field(description="The same port gives the reflection.")
    quantity: Literal["power", "db", "magnitude", "phase", "real", "imag"] = Field(
        default="power", description="power is |S|². The phase follows exp(-iωt), unwrapped."
    )

    @property
    def label(self) -> str:
        return self.at_frequency(f"{self.quantity} of S({self.port_in} → {self.port_out})")

    def unmeshed(self, sim: Simulation) -> Simulation:
        """Silent dipoles carry the pulse, and keep room round the ports on a coarse mesh."""
        from yeeflow.photonics.ports.channels import channels_of
        from yeeflow.photonics.ports.launch import pulse_of
        from yeeflow.photonics.ports.site import centre_um

        layout, axes = lay_out(sim), Grid.of(sim).axes
        channels_of(layout)
        ends = np.array([axis.interior_um for axis in axes]).T
        places = (np.clip(centre_um(port), *ends).tolist() for port in layout.ports)
        silent = tuple(
            PointDipole(center_um=at, polarization="Ez", amplitude=0, source_time=pulse_of(layout))
            for at in places
        )
        sim, names = with_plain_ports(sim), [port.name for port in layout.ports]
        monitors = tuple(monitor for monitor in sim.monitors if monitor.name in names)
        return sim.model_copy(update={"sources": silent, "monitors": monitors})

    def check_layout(self, layout: Layout) -> None:
        self._entry(layout)
        self._freqs_hz(layout)

    def runs_of(self, layout: Layout) -> dict[str, Simulation]:
        network = self._network(layout)
        names = _run_names(network)
        return {name: network.simulation(d) for name, d in zip(names, network.drives, strict=True)}

    def reduce(self, results: Mapping[str, Result]) -> Measurement:
        from yeeflow.photonics.ports.network import decibels

        layout = layout_of(results[MAIN_RUN])
        network, freqs_hz = self._network(layout), self._freqs_hz(layout)
        s = network.matrix([results[name] for name in _run_names(network)])[:, *self._entry(layout)]
        s = s[[layout.freqs_hz.index(freq_hz) for freq_hz in freqs_hz]]
        values = {
            "power": np.abs(s) ** 2,
            "db": decibels(s),
            "magnitude": np.abs(s),
            "phase": np.unwrap(np.angle(s)),
            "real": s.real,
            "imag": s.imag,
        }
        return self.measured(values[self.quantity], _UNITS.get(self.quantity, "1"), freqs_hz)

    def _entry(self, layout: Layout) -> tuple[int, int]:
        from yeeflow.photonics.ports.channels import channels_of, find_channels

        channels = channels_of(layout)
        names = [channel.name for channel in channels]
        row, column = (
            names.index(find_channels(channels, getattr(self, key), f"metric.{key}")[0].name)
            for key in ("port_out", "port_in")
        )
        return row, column

    def _network(self, layout: Layout) -> Network:
        from yeeflow.photonics.ports.channels import channels_of
        from yeeflow.photonics.ports.network import Network

        return Network.of(layout, [channels_of(layout)[self._entry(layout)[1]].name])

    def _freqs_hz(self, layout: Layout) -> list[float]:
        if self.angle:
            raise unsupported("metric.angle is for plane waves.", "Leave it out.", "metric.angle")
        return self.picked(list(layout.freqs_hz))


def _run_names(network: Network) -> list[str]:
    return [MAIN_RUN, *(f"parity{n}" for n in range(1, len(network.drives)))]
