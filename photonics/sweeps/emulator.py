"""A Gaussian process on the unit cube, with a band that allows for how little it has seen."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import linalg, stats
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from yeeflow.schemas.arrays import Floats

TUNING_POINTS = 150  # more do not move the length scales, and the cost is cubic
FOLDS = 10
START_SCALES = (0.15, 0.6, 2.4)
FLOAT32_NOISE = 1e-6  # of the values' size
# σ, as a share of the values' spread, of the ripple that shapes cause as they cross cells. A few
# points cannot reveal it, nor can many whose step is a whole number of cells.
MESH_RIPPLE = 0.005
TWO_SIGMA = float(stats.norm.cdf(2))


@dataclass(frozen=True)
class Emulator:
    process: GaussianProcessRegressor
    widening: float  # of the process's own σ
    floor: float
    ripple: float

    @classmethod
    def fit(cls, x: Floats, y: Floats, kernel: Any = None) -> Self:
        """Tuning starts from `kernel`, or else from several length scales."""
        few = np.random.default_rng(0).permutation(len(y))[:TUNING_POINTS]
        starts = [kernel] if kernel else [_kernel(x.shape[1], scale) for scale in START_SCALES]
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            tuned = [_regressor(start).fit(x[few], y[few]) for start in starts]
        likeliest = max(tuned, key=lambda process: process.log_marginal_likelihood_value_)
        process = _regressor(likeliest.kernel_, optimizer=None).fit(x, y)
        floor = FLOAT32_NOISE * float(np.abs(y).max()) + np.finfo(float).tiny
        return cls(
            process, _widening(process, x.shape[1]), float(floor), MESH_RIPPLE * float(np.ptp(y))
        )

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        """The mean and σ of a fresh solve, which includes the scatter that the mesh causes."""
        mean, sigma = self.trend(x)
        return mean, np.hypot(sigma, self.ripple)

    def trend(self, x: Floats) -> tuple[Floats, Floats]:
        """Like `predict`, less the allowance for ripple, which no further solve would reduce."""
        mean, sigma = self.process.predict(x, return_std=True)
        return mean, np.hypot(self.widening * sigma, self.floor)

    def held_out_coverage(self, x: Floats, y: Floats) -> float:
        """The share of points within 2σ of a fit, tuning included, that did not see them."""
        folds = np.random.default_rng(0).permutation(len(y)) % FOLDS
        inside = 0
        for out in (folds == fold for fold in np.unique(folds)):
            mean, sigma = self.fit(x[~out], y[~out], self.process.kernel_).predict(x[out])
            inside += int((np.abs(y[out] - mean) <= 2 * sigma).sum())
        return inside / len(y)


def _kernel(variables: int, scale: float) -> Any:
    """Matérn 5/2: a smoother kernel is too sure of itself near a resonance or a kink."""
    shape = Matern([scale] * variables, (0.01, 30), nu=2.5)
    return ConstantKernel(1, (0.01, 1e4)) * shape + WhiteKernel(1e-5, (1e-9, 1))


def _regressor(kernel: Any, **options: Any) -> GaussianProcessRegressor:
    return GaussianProcessRegressor(kernel, normalize_y=True, **options)


def _widening(process: GaussianProcessRegressor, variables: int) -> float:
    """Student's t for the numbers that were tuned, times any excess of the leave-one-out errors."""
    count = len(process.alpha_)
    precision = linalg.cho_solve((process.L_, True), np.eye(count))
    misses = np.abs(process.alpha_) / np.sqrt(np.diag(precision))
    excess = max(1, float(np.quantile(misses, 2 * TWO_SIGMA - 1, method="higher")) / 2)
    return excess * float(stats.t.ppf(TWO_SIGMA, max(count - variables - 2, 2))) / 2
