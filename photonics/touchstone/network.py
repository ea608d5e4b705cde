"""An S-matrix over frequency, in Touchstone's phase convention: exp(+jωt)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.issues import YeeflowError

Convention = Literal["physics", "touchstone"]  # exp(-iωt), or exp(+jωt)
MAX_MAGNITUDE = 1e100  # its square is still a number


@dataclass(frozen=True)
class Network:
    freqs_hz: Floats  # ascending
    s: Complexes  # (frequency, out, in); NaN where it is not known
    z0_ohm: Floats  # (frequency, port)
    names: tuple[str, ...]

    @classmethod
    def of(
        cls,
        freqs_hz: ArrayLike,
        s: ArrayLike,
        z0_ohm: ArrayLike = 50.0,
        names: Sequence[str] | None = None,
        convention: Convention = "physics",
    ) -> Self:
        freqs, matrix = np.asarray(freqs_hz, float), np.asarray(s, complex)
        ports = matrix.shape[-1] if matrix.ndim else 0
        names = tuple(names or map(str, range(1, ports + 1)))
        if not matrix.size or matrix.shape != (*freqs.shape, len(names), len(names)):
            message = (
                f"S has shape {matrix.shape}, for {freqs.size} frequencies and {len(names)} ports."
            )
            raise YeeflowError("invalid-argument", message, "Give S as (frequency, out, in).")
        if (abs(matrix) > MAX_MAGNITUDE).any() or np.isnan(matrix).all():
            raise YeeflowError(
                "invalid-argument", "S is infinite or unknown.", "Give finite values."
            )
        order = np.argsort(freqs, kind="stable")
        z0 = np.broadcast_to(np.asarray(z0_ohm, float), matrix.shape[:2])
        matrix = matrix.conj() if convention == "physics" else matrix
        return cls(freqs[order], matrix[order], z0[order], names)

    def entry(self, out: int, driven: int) -> str:
        return f"S({self.names[out]}, {self.names[driven]})"
