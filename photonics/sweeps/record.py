"""A sweep's table, as sweep.json holds it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from yeeflow.photonics.sweeps.design import Goal, Point
from yeeflow.results.notebook import MAX_ROWS, html_table
from yeeflow.schemas.issues import Issue
from yeeflow.schemas.wire.base import require

if TYPE_CHECKING:
    import xarray as xr

COLUMNS = ("point", "freq_hz", "index", "error", "warning", "folder")
STAIRCASED = "subpixel is off, so shapes move in steps of a cell."


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Reading(_Record):
    """One metric at one point: a number, or a list that may run along `freqs_hz`."""

    value: float | list[float]
    unit: str | None = None
    freqs_hz: list[float] | None = None

    @property
    def values(self) -> list[float]:
        return self.value if isinstance(self.value, list) else [self.value]

    @property
    def is_spectrum(self) -> bool:
        return isinstance(self.value, list) and len(self.freqs_hz or ()) == len(self.value)

    def __str__(self) -> str:
        if len(self.values) == 1:
            return f"{self.values[0]:.6g}"
        return f"{len(self.values)} values, {min(self.values):.4g} to {max(self.values):.4g}"


class Row(_Record):
    """One point. A metric that failed has no reading, and `error` tells of the first."""

    point: int
    at: Point
    readings: dict[str, Reading] = {}
    error: Issue | None = None
    warning: str | None = None
    folder: str | None = Field(default=None, description="Its first run's, from the sweep's.")
    reused: bool = False
    solver_s: float = 0.0
    sought: Goal | None = Field(default=None, description="The goal whose search chose it.")

    @property
    def error_text(self) -> str:
        return f"{self.error.id}: {self.error.message}" if self.error else ""


class Sweep(_Record):
    """All points of one folder. `data` is the table as an xarray Dataset along `point`."""

    format: Literal["yeeflow.sweep"] = "yeeflow.sweep"
    format_version: Literal[1] = 1
    subject: str = Field(description="The spec's digest, or a builder's name.")
    variables: dict[str, str] = Field(description="Name to unit.")
    metrics: dict[str, dict[str, Any]] = Field(min_length=1)
    rows: tuple[Row, ...] = ()
    output_dir: str | None = Field(default=None, description="Set on reading; not stored.")

    @property
    def data(self) -> xr.Dataset:
        from yeeflow.photonics.sweeps.tables import to_dataset

        return to_dataset(self)

    def with_rows(self, rows: Iterable[Row]) -> Sweep:
        by_number = {row.point: row for row in (*self.rows, *rows)}
        return self.model_copy(update={"rows": tuple(by_number[n] for n in sorted(by_number))})

    def unit_of(self, name: str) -> str:
        """Of a variable or a metric; empty for a pure number."""
        if name in self.variables:
            return self.variables[name]
        unit = next((row.readings[name].unit for row in self.rows if name in row.readings), None)
        return "" if unit in (None, "1") else str(unit)

    def heading(self, name: str) -> str:
        return f"{name} ({unit})" if (unit := self.unit_of(name)) else name

    def words_for(self, at: Mapping[str, Any]) -> str:
        return words_for(at, self.variables)

    def cells(self, limit: int) -> list[list[str]]:
        """Headings and then the first rows, as text."""
        lines = [["point", *map(self.heading, [*self.variables, *self.metrics]), "note"]]
        for row in self.rows[:limit]:
            at = [shown(row.at[name]) for name in self.variables]
            found = [str(row.readings.get(name, "")) for name in self.metrics]
            lines.append([str(row.point), *at, *found, row.error_text[:200] or row.warning or ""])
        return lines

    def __repr__(self) -> str:
        names = f"vary={list(self.variables)}, metrics={list(self.metrics)}"
        return f"Sweep({self.output_dir!r}, points={len(self.rows)}, {names})"

    def _repr_html_(self) -> str:
        title = f"Sweep of {len(self.rows)} points in {self.output_dir}"
        return html_table(title, self.cells(MAX_ROWS), len(self.rows))

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        whole = all(row.at.keys() == self.variables.keys() for row in self.rows)
        require(whole, "a row does not have the sweep's variables")
        return self


def words_for(at: Mapping[str, Any], units: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {shown(value)} {units[name]}".strip() for name, value in at.items())


def shown(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float) else str(value)
