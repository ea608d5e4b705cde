"""Harmonic inversion of several probes after several kicks, which counts degenerate modes."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from yeeflow.schemas.arrays import Floats

LAGS = 32
RANK_FLOOR = 3e-6  # of the largest singular value: what float32 stepping leaves
MIN_SHARE = 3e-4  # of the strongest mode
MAX_DECAY = 1e-3  # per sample: the modes of a lossless cell do not decay


def lasting_frequencies_hz(windows: Sequence[Floats], dt_s: float) -> Floats:
    """Ascending, each as often as it has independent modes. A window is [probe, time]."""
    hankel = np.hstack(
        [
            sliding_window_view(w, LAGS, axis=1).transpose(2, 0, 1).reshape(LAGS * len(w), -1)
            for w in windows
        ]
    )
    basis, singular, _ = np.linalg.svd(
        np.asarray(np.linalg.qr(hankel.T, mode="r")).T, full_matrices=False
    )
    probes = len(windows[0])
    rank = min(int(np.sum(singular > RANK_FLOOR * singular[0])), 3 * len(basis) // 4)
    basis = basis[:, :rank]
    poles, shapes = np.linalg.eig(np.linalg.lstsq(basis[:-probes], basis[probes:])[0])
    strengths = np.linalg.norm(np.linalg.inv(shapes) * singular[:rank], axis=1)
    lasting = (np.abs(np.abs(poles) - 1) < MAX_DECAY) & (strengths > MIN_SHARE * singular[0])
    return np.asarray(np.sort(np.angle(poles[lasting & (poles.imag > 0)])) / (2 * np.pi * dt_s))
