"""The `mode_share` metric: how much of the dipoles' power leaves in one mode of a port."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from yeeflow.photonics.layout import Layout, layout_of
from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement
from yeeflow.photonics.metrics.emission import EmissionMetric
from yeeflow.photonics.metrics.spectrum import SpectrumMetric, require_monitors, with_monitors
from yeeflow.photonics.plain_ports import with_plain_ports
from yeeflow.schemas.wire import Simulation
from yeeflow.schemas.wire.base import Text

if TYPE_CHECKING:
    from yeeflow.photonics.ports.channels import Channel
    from yeeflow.results.result import Result


class ModeShareMetric(SpectrumMetric):
    """The β factor toward one port: a guide's mode or a fibre's, over all that is emitted."""

    kind: Literal["mode_share"] = "mode_share"
    port: Text = Field(description='"out" for its first mode, or "out:TM0".')

    @property
    def label(self) -> str:
        return self.at_frequency(f"share of the emission in {self.port}")

    def check_layout(self, layout: Layout) -> None:
        self._channel(layout)
        self.picked(list(layout.freqs_hz))
        self._emission(layout).check(layout.simulation)

    def runs_of(self, layout: Layout) -> dict[str, Simulation]:
        from yeeflow.photonics.ports.launch import port_monitor  # ports load SciPy

        monitor = port_monitor(self._channel(layout))
        sim = with_monitors(with_plain_ports(layout.simulation), [monitor])
        return self._emission(layout).runs(sim)

    def reduce(self, results: Mapping[str, Result]) -> Measurement:
        from yeeflow.photonics.ports.launch import mirrors_for, port_monitor

        result = results[MAIN_RUN]
        layout, sim = layout_of(result), result.simulation
        channel, freqs_hz = self._channel(layout), self.picked(list(layout.freqs_hz))
        require_monitors(sim, [port_monitor(channel)], self.label)
        leaving = channel.wave.amplitudes(result, channel.monitor)[1]
        shares = np.abs(leaving) ** 2 / self._emission(layout).reduce(results).values
        shares *= mirrors_for(channel, sim.symmetry) == sim.symmetry  # else a mirror forbids it
        return self.measured((shares[layout.freqs_hz.index(f)] for f in freqs_hz), "1", freqs_hz)

    def _channel(self, layout: Layout) -> Channel:
        from yeeflow.photonics.ports.channels import channels_of, find_channels

        return find_channels(channels_of(layout), self.port, "metric.port")[0]

    def _emission(self, layout: Layout) -> EmissionMetric:
        return EmissionMetric(quantity="power", freqs_hz=layout.freqs_hz)
