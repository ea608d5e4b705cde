"""The runs that an S-matrix needs, and the matrix from their results.

Each run gives the waves a that enter and b that leave at every port, and S·a = b. Solving that
with the measured a removes the source's own errors, and the echoes from the absorbing layers
behind the driven ports.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from yeeflow.photonics.layout import Layout
from yeeflow.photonics.ports.channels import Channel, channels_of, find_channels, reflection
from yeeflow.photonics.ports.launch import Mirrors, driving, mirrors_for
from yeeflow.photonics.ports.symmetry import symmetry_group
from yeeflow.results.result import Result
from yeeflow.schemas.arrays import Bools, Complexes, Floats
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation

FLOOR = 1e-10  # of |S|, so that a path which a mirror forbids has a finite level in dB


@dataclass(frozen=True)
class Drive:
    """One run."""

    channel: Channel
    mirrors: Mirrors

    @property
    def name(self) -> str:
        parities = "".join("m" if mirror > 0 else "e" for mirror in self.mirrors if mirror)
        return "_".join(filter(None, (self.channel.monitor, self.channel.mode, parities)))


@dataclass(frozen=True)
class Network:
    layout: Layout
    channels: list[Channel]
    group: list[Floats]
    drives: list[Drive]
    known: Bools  # the columns that the drives give

    @classmethod
    def of(cls, layout: Layout, ports: Sequence[str] | None = None, path: str = "ports") -> Self:
        """`ports` are those to drive, each as "port" or "port:mode"; by default, all."""
        channels = channels_of(layout)
        wanted = [c.name for name in ports or () for c in find_channels(channels, name, path)]
        group = symmetry_group(layout, channels)
        orbits = np.abs(group).sum(axis=0) > 0
        known, drives = np.zeros(len(channels), bool), []
        choices = [_drives(channel) for channel in channels]
        for j in sorted(range(len(channels)), key=lambda j: len(choices[j])):
            if not known[j] and (channels[j].name in wanted or not wanted):
                drives += choices[j]
                known |= orbits[j]
        return cls(layout, channels, group, drives, known)

    @property
    def names(self) -> list[str]:
        return [channel.name for channel in self.channels]

    def simulation(self, drive: Drive) -> Simulation:
        return driving(self.layout, self.channels, drive.channel, drive.mirrors)

    def matrix(self, results: Sequence[Result]) -> Complexes:
        """S[f, out, in] from the results of the drives, with NaN in the unknown columns."""
        runs = [self._waves(*pair) for pair in zip(self.drives, results, strict=True)]
        columns = [run @ member.T for run in runs for member in self.group]
        entering, leaving = np.stack(columns, axis=-1)
        s = np.full((len(entering), *[len(self.channels)] * 2), np.nan, complex)
        s[:, :, self.known] = leaving @ np.linalg.pinv(entering[:, self.known])
        return s

    def _waves(self, drive: Drive, result: Result) -> Complexes:
        """[a or b, f, channel], in the whole device."""
        mirrors = result.simulation.symmetry
        waves = np.zeros((2, len(self.layout.freqs_hz), len(self.channels)), complex)
        for j, channel in enumerate(self.channels):
            if mirrors_for(channel, mirrors) == mirrors:
                sign = channel.wave.sign_under(reflection(channel.flips))
                sign *= math.prod(mirrors[a] for a in channel.flips)
                waves[..., j] = sign * channel.wave.amplitudes(result, channel.monitor)
        sizes = np.abs(waves[0])
        own = sizes[:, self.names.index(drive.channel.name)]
        if mirrors != drive.mirrors or not (own > 0.5 * sizes.max(axis=1)).all() or not own.all():
            message = f"The run in {result.folder} does not drive {drive.channel.name}."
            fix = "Use run_smatrix or run_convergence, and a run long enough for the pulse."
            raise YeeflowError("metric-unsupported", message, fix)
        return waves


def decibels(s: Complexes) -> Floats:
    return np.asarray(20 * np.log10(np.maximum(np.abs(s), FLOOR)))


def _drives(channel: Channel) -> list[Drive]:
    """A port beside a mirror is the sum of an even run and an odd one."""
    declared, needed = channel.sim.symmetry, channel.wave.parities
    choices = [
        [needed[a]]
        if a in needed
        else sorted({declared[a], -declared[a]}, key=lambda m: m != declared[a])
        for a in range(3)
    ]
    return [Drive(channel, (x, y, z)) for x, y, z in product(*choices)]
