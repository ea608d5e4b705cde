"""Prints one cell of a layout, flattened and in µm, as JSON: `python flatten.py FILE [CELL]`.

It runs as a process of its own, since a damaged file can crash gdstk's reader. For a quick start
it imports nothing of yeeflow.
"""

import functools
import json
import sys
from pathlib import Path
from typing import Any

import gdstk

MAX_POINTS = 2_000_000
MAX_MEMORY_BYTES = 2 * 2**30
PIN_LAYER = (1, 10)  # PinRec of SiEPIC, and PORT of gdsfactory
CONTEXT_CELL = "$$$CONTEXT_INFO$$$"  # where KLayout keeps the other cells' notes in a GDS file
CURVE_TOLERANCE_UM = 1e-4


def flatten(file: Path, name: str | None) -> dict[str, Any]:
    with file.open("rb") as stream:
        oasis = stream.read(11) == b"%SEMI-OASIS"
    read = gdstk.read_oas if oasis else gdstk.read_gds
    library = read(str(file), unit=1e-6, tolerance=CURVE_TOLERANCE_UM)
    cells = {each.name: each for each in library.cells if isinstance(each, gdstk.Cell)}
    context = cells.pop(CONTEXT_CELL, None)
    used = {ref.cell_name for each in cells.values() for ref in each.references}
    tops = sorted(cells.keys() - used)
    if name not in cells and (name is not None or len(tops) != 1):
        return {"top_cells": tops, "cells": sorted(cells)}
    cell = cells[name or tops[0]]

    @functools.cache
    def points_in(cell_name: str) -> int:
        if cell_name not in cells:
            raise ValueError(f"it refers to the cell {cell_name!r}, which it does not hold")
        here = cells[cell_name]
        sizes: list[tuple[int, Any]] = [
            (shape.size, shape) for shape in (*here.polygons, *here.paths)
        ]
        sizes += [(1, label) for label in here.labels]
        sizes += [(1 + points_in(ref.cell_name), ref) for ref in here.references]
        return sum(size * max(item.repetition.size, 1) for size, item in sizes)

    if (count := points_in(cell.name)) > MAX_POINTS:
        raise ValueError(f"{cell.name} has {count:,} vertices, and the limit is {MAX_POINTS:,}")
    holders: list[Any] = [library, cell]
    if context:
        holders += [*context.polygons, *(r for r in context.references if r.cell_name == cell.name)]
    polygons: list[Any] = cell.get_polygons()  # their points are arrays, whatever the stubs say
    own_pins = _pins(cell, 0)
    return {
        "name": cell.name,
        "grid_um": library.precision / 1e-6,
        "polygons": [(p.layer, p.datatype, p.points.tolist()) for p in polygons],
        "notes": [
            value.decode(errors="replace")
            for holder in holders
            for values in holder.properties
            for value in values
            if isinstance(value, bytes) and b"kfactory:" in value
        ],
        "own_pins": bool(own_pins),
        "pins": own_pins or _pins(cell, None),
        "labels": [
            (each.text, each.origin) for each in cell.get_labels(depth=0 if own_pins else None)
        ],
    }


def _pins(cell: gdstk.Cell, depth: int | None) -> list[tuple[list[list[float]], float | None]]:
    """The points of each marker, and its width if it is a path."""
    layer, datatype = PIN_LAYER
    paths: list[Any] = cell.get_paths(depth=depth)
    polygons: list[Any] = cell.get_polygons(
        include_paths=False, depth=depth, layer=layer, datatype=datatype
    )
    return [(each.points.tolist(), None) for each in polygons] + [
        (each.spine().tolist(), float(each.widths()[0, 0]))
        for each in paths
        if (each.layers[0], each.datatypes[0]) == PIN_LAYER
    ]


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if resource.getrlimit(resource.RLIMIT_DATA)[1] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    try:
        answer = json.dumps(flatten(Path(sys.argv[1]), (*sys.argv, None)[2]), allow_nan=False)
    except RecursionError:
        answer = json.dumps({"problem": "a cell contains itself"})
    except (OSError, RuntimeError, ValueError, TypeError, MemoryError) as error:
        answer = json.dumps({"problem": str(error)[:300].rstrip(".")})
    print(answer)
