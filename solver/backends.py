"""Holds a Program's arrays on a device, and launches its kernels."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import taichi as ti
from numpy.typing import NDArray

from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.machine import simd_width
from yeeflow.solver import tables as t
from yeeflow.solver.devices import Device
from yeeflow.solver.free_cores import FreeCores
from yeeflow.solver.kernels import cpu, gpu
from yeeflow.solver.packing.program import Program, Shelf

TILE_BYTES = 1_500_000  # a tile's fields: a core's share of the last-level cache
SMALLEST_TILE_BYTES = 250_000  # below this, threads spend their time waiting for one another
CELLS_PER_THREAD, BUSY_THREADS, MOST_THREADS = 8, 2**19, 2**23  # tuned on an H100
VULKAN_WORDS = 2**30 - 1  # a buffer's bytes are counted in 32 bits


class Backend(ABC):
    """`waves` is written before a launch; `records` is written by it."""

    width: int
    granule: int

    def __init__(
        self, program: Program, most_steps: int, record_words: int, device: Device
    ) -> None:
        self.layout, self.stencil, self._device = program.layout, program.layout.stencil, device
        self.state = self.zeros(program.state.size * self.stencil.parts)
        self.table, self.lookup = self.filled(program.table), self.filled(program.lookup)
        self.waves = self.zeros(most_steps * int(program.header[t.WAVE_WIDTH]))
        self.records = self.zeros(record_words)

    @abstractmethod
    def zeros(self, size: int, dtype: type = np.float32) -> Any: ...

    @abstractmethod
    def filled(self, shelf: Shelf) -> Any: ...

    @abstractmethod
    def read(self, array: Any) -> Floats: ...

    @abstractmethod
    def restore(self, dataset: Any) -> None: ...

    @abstractmethod
    def advance(self, waves: Floats) -> None:
        """One step for each line of `waves`."""

    @abstractmethod
    def measure(self) -> Floats:
        """Energy and largest squared field, as [piece, 2]."""


class Cpu(Backend):
    """Taichi works directly on NumPy's memory."""

    width = granule = simd_width()

    def __init__(
        self, program: Program, most_steps: int, record_words: int, device: Device
    ) -> None:
        super().__init__(program, most_steps, record_words, device)
        self._sums = self.zeros(2 * self.layout.rows)
        self._vectors = self.state.reshape(-1, self.width), self.table.reshape(-1, self.width)
        self._rows, self._wraps = np.array(self.layout.sweep).T.tolist()
        self._row_bytes = (self.state.nbytes + self.table.nbytes) / self.layout.rows
        self._cores = FreeCores()

    def zeros(self, size: int, dtype: type = np.float32) -> NDArray[Any]:
        spare: NDArray[Any] = np.zeros(max(size, 1) + 16, dtype)
        skip = -spare.ctypes.data // 4 % 16  # start on a cache line
        return spare[skip : skip + max(size, 1)]

    def filled(self, shelf: Shelf) -> NDArray[Any]:
        array = self.zeros(shelf.size, shelf.dtype)
        shelf.pour(array)
        return array

    def read(self, array: Floats) -> Floats:
        return array

    def restore(self, dataset: Any) -> None:
        dataset.read_direct(self.state)

    def advance(self, waves: Floats) -> None:
        steps, threads = len(waves), self._cores.count()
        self.waves[: waves.size] = waves.ravel()
        tile, tiles = self._tiling(steps, threads)
        done = np.zeros((tiles[0] + 1) * cpu.COUNTER_SPACING, np.int32)
        state, table = self._vectors
        cpu.advance(
            *(self.stencil, state, self.state, table, self.table, self.lookup),
            *(self.waves, self.records, done, steps),
            *(np.array([self._rows, self._wraps, tile, tiles]), min(threads, tiles[0])),
        )

    def measure(self) -> Floats:
        cpu.measure(self.stencil, *self._vectors, self.lookup, self._sums)
        return np.reshape(self._sums, (-1, 2))

    def _tiling(self, steps: int, threads: int) -> tuple[list[int], list[int]]:
        """Rows per tile, and tiles, along i and j."""
        rows = self._rows
        reach = [
            n + 2 * w + (steps - 1) * (1 + 2 * w) for n, w in zip(rows, self._wraps, strict=True)
        ]
        fitting = max(1.0, TILE_BYTES / self._row_bytes)
        side = max(4, round(math.sqrt(fitting)))
        along = reach[1] if rows[1] < 1.5 * side else side
        deep = min(along, rows[1])
        across = max(2, min(fitting / deep, rows[0] / threads))
        across = max(across, SMALLEST_TILE_BYTES / self._row_bytes / deep)
        strips = 1 if across >= rows[0] else math.ceil(reach[0] / across / threads) * threads
        tile = [math.ceil(reach[0] / strips), along]
        return tile, [math.ceil(n / size) for n, size in zip(reach, tile, strict=True)]


class Gpu(Backend):
    width, granule = 1, gpu.WARP

    def __init__(
        self, program: Program, most_steps: int, record_words: int, device: Device
    ) -> None:
        super().__init__(program, most_steps, record_words, device)
        rows, cells = self.layout.rows, self.layout.shape[2]
        if device.is_hardware:
            team = min(cells, max(cells / CELLS_PER_THREAD, BUSY_THREADS / rows))
            self._row_bits, share = max(5, int(math.log2(team))), 1
        else:  # a CPU pays for each thread, but Mesa cuts a thread off after 65,535 loop turns
            self._row_bits, share = max(3, int(math.log2(cells / 256))), 4
        items = max((n * gpu.team_size(stage) for stage, n in program.items.items()), default=1)
        row_threads = max(_threads((rows << self._row_bits) / share), 1 << self._row_bits)
        self._passes = gpu.Passes(
            tuple(sorted(program.items)), row_threads, _threads(items / share)
        )
        self._sum_threads = min(_threads(rows * gpu.WARP / share), 2**16)
        self._sums = self.zeros(2 * self._sum_threads)

    def zeros(self, size: int, dtype: type = np.float32) -> Any:
        fix = "Use a coarser mesh, fewer monitor points, or the device cpu."
        if self._device.backend == "vulkan" and size > VULKAN_WORDS:
            message = (
                f"One array needs {size / 2.5e8:.1f} GB; Vulkan holds {VULKAN_WORDS / 2.5e8:.1f}."
            )
            raise YeeflowError("insufficient-memory", message, fix)
        try:
            return ti.ndarray(ti.f32 if dtype is np.float32 else ti.i32, max(size, 1))
        except RuntimeError as error:
            message = f"{self._device.name} has no room for {size / 2.5e8:.1f} GB more."
            raise YeeflowError("insufficient-memory", message, fix) from error

    def filled(self, shelf: Shelf) -> Any:
        array = self.zeros(shelf.size, shelf.dtype)
        values: NDArray[Any] = np.zeros(array.shape, shelf.dtype)
        shelf.pour(values)
        array.from_numpy(values)
        return array

    def read(self, array: Any) -> Floats:
        return np.asarray(array.to_numpy())

    def restore(self, dataset: Any) -> None:
        self.state.from_numpy(dataset[()])

    def advance(self, waves: Floats) -> None:
        self.waves.from_numpy(np.pad(waves.ravel(), (0, self.waves.shape[0] - waves.size)))
        arrays = self.state, self.table, self.lookup, self.waves, self.records
        for step in range(len(waves)):
            gpu.advance(self.stencil, self._passes, *arrays, step, self._row_bits)

    def measure(self) -> Floats:
        arrays = self.state, self.table, self.lookup, self._sums
        gpu.measure(self.stencil, self._sum_threads, *arrays)
        return self.read(self._sums).reshape(-1, 2)


def _threads(wanted: float) -> int:
    """Few different counts, so that a compiled kernel serves many sizes."""
    return int(
        min(gpu.BLOCK * 8 ** math.ceil(math.log(max(wanted / gpu.BLOCK, 1), 8)), MOST_THREADS)
    )
