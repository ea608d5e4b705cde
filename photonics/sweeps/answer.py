"""A sweep's outcome, short enough for a model to read."""

from collections import Counter
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from yeeflow.photonics.sweeps.design import Goal
from yeeflow.photonics.sweeps.record import Row, Sweep
from yeeflow.photonics.sweeps.samples import Samples

MAX_TABLE_BYTES = 6000
MAX_SHOWN_FAILURES = 3
MAX_SHOWN_VALUES = 8
NO_ERROR_BARS = "Values are those of one mesh, with no error bars: run_convergence gives one."


def answer_of(sweep: Sweep, goal: Goal | None, remark: str, files: list[Path]) -> dict[str, Any]:
    failed = [row for row in sweep.rows if row.error]
    reused = sum(row.reused and not row.error for row in sweep.rows)
    counts = {"solved": len(sweep.rows) - reused - len(failed), "reused": reused}
    counts["failed"] = len(failed)
    table = [_line(sweep, row) for row in sweep.rows]
    while len(to_json(table)) > MAX_TABLE_BYTES:
        table = table[: len(table) * 3 // 4]
    words = [f"{len(sweep.rows)} points: {', '.join(f'{n} {k}' for k, n in counts.items())}."]
    best = None
    if goal is not None and (samples := Samples.of(sweep)).rows:
        row, value = samples.best_row(goal)
        best = {
            "at": row.at,
            "value": value,
            "result_dir": row.folder and str(files[0].parent / row.folder),
        }
        words += [f"The best is {sweep.words_for(row.at)}, with {samples.metric} = {value:.6g}."]
    if remark:
        words.append(remark)
    warnings = Counter(row.warning for row in sweep.rows if row.warning)
    words += [f"At {count} points: {warning}" for warning, count in warnings.most_common(3)]
    if len(table) < len(sweep.rows):
        words.append(f"The table shows the first {len(table)}; the files have all.")
    return counts | {
        "points": len(sweep.rows),
        "columns": ["point", *map(sweep.heading, [*sweep.variables, *sweep.metrics])],
        "table": table,
        "failures": [_failure(row) for row in failed[:MAX_SHOWN_FAILURES]],
        "best": best,
        "interpretation": " ".join([*words, NO_ERROR_BARS]),
        "files": list(map(str, files)),
    }


def _line(sweep: Sweep, row: Row) -> list[Any]:
    cells: list[Any] = [row.point, *(row.at[name] for name in sweep.variables)]
    for reading in map(row.readings.get, sweep.metrics):
        if reading is None or len(reading.values) > MAX_SHOWN_VALUES:
            cells.append(reading and str(reading))
        else:
            rounded = [float(f"{value:.7g}") for value in reading.values]
            cells.append(rounded if len(rounded) > 1 else rounded[0])
    return cells


def _failure(row: Row) -> dict[str, Any]:
    assert row.error
    fix = (row.error.fix or "")[:200]
    return {"point": row.point, "id": row.error.id, "message": row.error.message[:400], "fix": fix}
