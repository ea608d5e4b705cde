"""A plain Python function of a Result, as a Metric."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, Metric
from yeeflow.schemas.issues import YeeflowError

if TYPE_CHECKING:
    from yeeflow.results.result import Result


class FunctionMetric(Metric):
    """Only its name is written to disk, never its code."""

    kind: Literal["function"] = "function"
    name: str
    function: Callable[[Any], Any] = Field(exclude=True)

    @property
    def label(self) -> str:
        return self.name

    # Nothing is known of the function, so a study takes every precaution.
    @property
    def needs_decay(self) -> bool:
        return True

    @property
    def follows_source_strength(self) -> bool:
        return True

    def reduce(self, results: Mapping[str, Result]) -> Measurement:
        fix = "Return one real number, or a one-dimensional array of them."
        try:
            answer = self.function(results[MAIN_RUN])
        except YeeflowError:
            raise
        except Exception as error:
            message = f"The metric {self.name} raised {type(error).__name__}: {error}"
            raise YeeflowError("metric-invalid", message, "Correct the function.") from error
        values = np.asarray(answer)
        if values.dtype.kind not in "fiu" or values.ndim > 1 or not values.size:
            message = f"The metric {self.name} returned {reprlib.repr(answer)}."
            raise YeeflowError("metric-invalid", message, fix, path="metric")
        freqs_hz = None
        if getattr(answer, "dims", None) == ("f",):  # a spectrum from xarray
            rising = np.argsort(answer["f"].values)
            values, freqs_hz = values[rising], tuple(answer["f"].values[rising].tolist())
        return Measurement(tuple(map(float, values.flat)), values.ndim == 0, None, freqs_hz)
