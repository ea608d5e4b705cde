"""From media, drives and blocks to a finished Program."""

from dataclasses import dataclass

import numpy as np

from yeeflow.raster.media import Media
from yeeflow.schemas.grid import Grid
from yeeflow.solver import tables as t
from yeeflow.solver.packing.bulk import Bulk, Runs
from yeeflow.solver.packing.faces import Layers
from yeeflow.solver.packing.interfaces import Interfaces
from yeeflow.solver.packing.layout import Layout
from yeeflow.solver.packing.program import Program
from yeeflow.solver.packing.rows import pack_rows
from yeeflow.solver.packing.taps import Block, Drive, Tape, pack_drives


@dataclass(frozen=True)
class Job:
    """All that stepping needs. `probed` is read at every step, `sampled` at chosen ones."""

    grid: Grid
    layers: Layers
    media: Media
    drives: list[Drive]
    wave_count: int
    probed: list[Block]
    sampled: list[Block]


@dataclass(frozen=True)
class Packed:
    program: Program
    probes: Tape
    samples: Tape
    unit_v_per_m: float


def pack(job: Job, width: int, granule: int) -> Packed:
    coupled = np.unique(job.media.couplings.target_component).tolist()
    excited = {drive.component for drive in job.drives if drive.weights.any()} or {0}
    layout = Layout.of(job.grid, excited, bool(coupled), width, granule)
    if any(map(layout.stores, coupled)):
        layout = Layout.of(job.grid, excited | set(coupled), True, width, granule)
    program = Program(layout)
    pack_rows(program, job.layers)
    bulk = Bulk(job.grid, job.media, job.layers)
    runs = [found for c in range(3) if layout.stores(c) for found in bulk.pack(program, c)]
    interfaces = Interfaces(program, bulk)
    program.close_state()

    _add_runs(program, runs + interfaces.runs)
    interfaces.add_taps()
    unit = pack_drives(program, bulk, job.drives)
    probes, samples = Tape(layout, job.probed), Tape(layout, job.sampled)
    probes.pack(program, t.PROBE)
    samples.pack(program, t.SAMPLE)
    program.header[t.WAVE_WIDTH] = t.WAVE_HEADER + job.wave_count
    return Packed(program, probes, samples, unit)


def _add_runs(program: Program, runs: list[Runs]) -> None:
    addresses = np.array([1, 0, 0, 1, 0, 0])
    doubled = [
        (rows, items + addresses * (shift // program.layout.stencil.width))
        for rows, items in runs
        for shift in program.part_shifts
    ]
    if doubled:
        rows, items = map(np.concatenate, zip(*doubled, strict=True))
        program.add_items(t.POLES, rows, items)
