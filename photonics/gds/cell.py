"""One flattened cell of a layout file."""

import difflib
import functools
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from yeeflow.photonics.user_files import FilePath, existing_file
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.issues import YeeflowError

Layer = tuple[int, int]  # layer and datatype
MAX_FILE_BYTES = 256 * 2**20
MAX_READ_S = 30
MAX_COORDINATE_UM = 1e6


@dataclass(frozen=True, eq=False)
class FlatCell:
    name: str
    grid_um: float
    polygons: dict[Layer, list[Floats]]
    notes: list[str]  # gdsfactory's
    pins: list[tuple[Floats, float | None]]  # points, and the width of a path
    own_pins: bool  # or else those of the cells that it holds
    labels: list[tuple[str, tuple[float, float]]]

    def on(self, layer: Layer) -> list[Floats]:
        if layer not in self.polygons:
            message = f"The cell {self.name[:80]} has no shapes on layer {list(layer)}."
            fix = f"Use one of its layers: {[list(each) for each in sorted(self.polygons)][:30]}."
            raise YeeflowError("gds-layer-missing", message, fix)
        return self.polygons[layer]


def read_cell(path: FilePath, name: str | None = None) -> FlatCell:
    """The named cell, or the only top cell."""
    file = existing_file(path, "gds-unreadable", MAX_FILE_BYTES)
    state = file.stat()
    return _read(file, name or None, (state.st_mtime_ns, state.st_size))


@functools.lru_cache(8)
def _read(file: Path, name: str | None, version: tuple[int, int]) -> FlatCell:
    found = _flattened(file, name)
    if "cells" in found:
        raise _no_such_cell(file, name, found["top_cells"], found["cells"])
    polygons: dict[Layer, list[Floats]] = {}
    for layer, datatype, points in found.pop("polygons"):
        if len(points) >= 3:
            polygons.setdefault((layer, datatype), []).append(np.array(points))
    pins = [(np.array(points), width) for points, width in found.pop("pins") if len(points) >= 2]
    every = [*(p for each in polygons.values() for p in each), *(pin[0] for pin in pins)]
    if every and abs(np.concatenate(every)).max() > MAX_COORDINATE_UM:
        raise _unreadable(file, "it has shapes over a metre from the origin, so check its units")
    return FlatCell(polygons=polygons, pins=pins, **found)


def _flattened(file: Path, name: str | None) -> dict[str, Any]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("flatten.py")), str(file)]
    try:
        done = subprocess.run(
            [*command, name] if name else command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=MAX_READ_S,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
    except subprocess.TimeoutExpired:
        raise _unreadable(file, f"reading it takes over {MAX_READ_S} s") from None
    except (OSError, ValueError) as error:  # a cell name that no command line can hold
        raise _unreadable(file, str(error)[:200]) from None
    if done.returncode:
        raise _unreadable(file, "it is damaged")
    found: dict[str, Any] = json.loads(done.stdout)
    if "problem" in found:
        raise _unreadable(file, found["problem"])
    return found


def _no_such_cell(file: Path, name: str | None, tops: list[str], cells: list[str]) -> YeeflowError:
    if not tops:
        return _unreadable(file, "a cell contains itself" if cells else "it holds no cells")
    near = [each for each in cells if name and name in each]
    near += difflib.get_close_matches(name or "", cells)
    choices = ", ".join(each[:100] for each in [*dict.fromkeys(near + tops)][:12])
    problem = f"no cell {name[:80]!r}" if name else f"{len(tops)} top cells"
    return YeeflowError("gds-cell-missing", f"{file.name} has {problem}.", f"Name one: {choices}.")


def _unreadable(file: Path, problem: str) -> YeeflowError:
    return YeeflowError("gds-unreadable", f"Cannot read {file.name} as a layout: {problem}.")
