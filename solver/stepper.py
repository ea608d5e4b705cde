"""Steps the fields of one Job, and hands out what it recorded."""

from typing import Any, NamedTuple

import numpy as np

from yeeflow.schemas.arrays import Bools, Floats
from yeeflow.schemas.constants import ETA0
from yeeflow.solver import tables as t
from yeeflow.solver.backends import Cpu, Gpu
from yeeflow.solver.devices import Device
from yeeflow.solver.packing.pack import Job, pack

BUFFER_WORDS = 2**23
DRIVES = 1 << t.DRIVE_H | 1 << t.DRIVE_E
ALWAYS = (1 << t.STAGES) - 1 - DRIVES - (1 << t.SAMPLE)


class Level(NamedTuple):
    """How much field there is, in stored units."""

    energy: float
    amplitude: float


class Stepper:
    def __init__(self, job: Job, device: Device) -> None:
        kind = Cpu if device.backend == "cpu" else Gpu
        packed = pack(job, kind.width, kind.granule)
        self.layout, self.probes, self.samples = (
            packed.program.layout,
            packed.probes,
            packed.samples,
        )
        self._unit, self._wave_count = packed.unit_v_per_m, job.wave_count
        # Deep launches hide their own cost on small grids; on large ones a cancel must not wait.
        deepest = max(32, min(4096, 2**26 // job.grid.num_cells))
        widest = max(self.probes.width, job.wave_count, 1)
        self.most_steps = max(1, min(deepest, BUFFER_WORDS // widest))
        self.slots = max(2, min(self.most_steps, BUFFER_WORDS // 4 // max(self.samples.width, 1)))
        self.state_bytes = 4 * packed.program.state.size * self.layout.stencil.parts
        record_words = self.most_steps * self.probes.width + self.slots * self.samples.width
        self._backend = kind(packed.program, self.most_steps, record_words, device)

    def compile(self) -> None:
        """Compile now rather than in the first step. A step of empty fields changes nothing."""
        self.advance(np.zeros((1, self._wave_count)), np.zeros(1, bool))
        self.level()

    def unit(self, component: int) -> float:
        """The field, in V/m or A/m, that a stored 1 stands for."""
        return self._unit if component < 3 else self._unit * self.layout.parity / ETA0

    def advance(self, waves: Floats, sampled: Bools) -> tuple[Floats, Floats]:
        """Step once per line of waves; at most `slots` of the steps may be `sampled`.

        Returns the lines of the probes and of the samples, which the next call overwrites.
        """
        steps, taken = len(waves), int(sampled.sum())
        probed = steps * self.probes.width
        used = probed + taken * self.samples.width
        words = [
            ALWAYS + DRIVES * waves.any(axis=1) + (1 << t.SAMPLE) * sampled,
            np.arange(steps) * self.probes.width,
            probed + (sampled.cumsum() - sampled) * self.samples.width,
        ]
        header = (np.column_stack(words) + t.WORD_MARK).astype(np.int32).view(np.float32)
        self._backend.advance(np.hstack([header, waves], dtype=np.float32))
        records = self._backend.read(self._backend.records) if used else np.zeros(0, np.float32)
        return (
            records[:probed].reshape(steps, self.probes.width),
            records[probed:used].reshape(taken, self.samples.width),
        )

    def state(self) -> Floats:
        return self._backend.read(self._backend.state)

    def restore(self, dataset: Any) -> None:
        """Take back a `state` from an HDF5 dataset."""
        self._backend.restore(dataset)

    def level(self) -> Level:
        sums = self._backend.measure()
        return Level(float(sums[:, 0].sum(dtype=float)), float(np.sqrt(sums[:, 1].max())))

    def fields(self, components: list[int]) -> list[Floats]:
        """The real part of whole components in stored units, as [x, y, z]."""
        layout, state = self.layout, self.state()
        lines = state[layout.line_words : (layout.lines + 1) * layout.line_words]
        stored = lines.reshape(layout.lines, -1, len(layout.stencil.components), layout.block)
        nx, ny, nz = layout.grid.shape

        def field(component: int) -> Floats:
            blocks = stored[:, :, layout.stencil.slot(layout.turned(component))]
            turned = (blocks * layout.scale(component)).reshape(*layout.shape[:2], -1)
            return turned.transpose(np.argsort(layout.order))[:nx, :ny, :nz]

        return [
            field(c) if layout.stores(c) else np.zeros(layout.grid.shape, np.float32)
            for c in components
        ]
