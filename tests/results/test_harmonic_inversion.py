import numpy as np
import pytest

from yeeflow.results.harmonic_inversion import find_modes

F0 = 2e14


def ring_down(modes, periods, samples_per_period=40):
    t = np.arange(periods * samples_per_period) / (F0 * samples_per_period)
    terms = [a * np.exp(-np.pi * f * t / q) * np.cos(2 * np.pi * f * t + a) for f, q, a in modes]
    return t, np.sum(terms, axis=0).astype(np.float32)


@pytest.mark.parametrize("periods", [30, 300, 3000])
def test_modes_closer_than_the_fourier_limit_are_told_apart(periods):
    wanted = [(F0, 900, 1.0), (1.02 * F0, 300, 0.4)]
    t, y = ring_down([*wanted, (0.6 * F0, 5000, 3.0), (1.7 * F0, 50, 2.0)], periods)
    found = find_modes(t, y, 0.99 * F0, 0.1 * F0)
    for mode, (f, q, amplitude) in zip(found, wanted, strict=False):
        # Float32 samples: the pole is good to about 1e-7 of f, and Q loses a factor of Q on that.
        assert mode.frequency_hz == pytest.approx(f, rel=1e-6)
        assert mode.q == pytest.approx(q, rel=1e-3)
        assert mode.amplitude == pytest.approx(amplitude, rel=1e-3)
    assert sum(mode.strength > 1e-4 for mode in found) == 2


def test_a_q_of_100000_shows_in_a_thousand_periods():
    t, y = ring_down([(F0, 1e5, 1.0), (1.05 * F0, 80, 5.0)], 1000)
    assert find_modes(t, y, F0, 0.1 * F0)[0].q == pytest.approx(1e5, rel=1e-3)  # as above


@pytest.mark.parametrize("values", [np.zeros(500), np.full(500, np.nan), np.ones(3)])
def test_a_trace_without_a_signal_has_no_modes(values):
    assert find_modes(np.arange(len(values)) * 1e-16, values, F0, 0.1 * F0) == []
