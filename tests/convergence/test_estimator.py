from pathlib import Path

import numpy as np
import pytest

import yeeflow as yf
from benchmarks.studies.ladders import load, score_with_families_left_out
from benchmarks.studies.synthetic_ladders import FAMILIES, synthetic_ladders
from yeeflow.convergence import assess

LADDERS = Path(__file__).parents[3] / "shared" / "ladders"
needs_ladders = pytest.mark.skipif(not LADDERS.is_dir(), reason="the Meep ladders are absent")
H = 0.05 / 1.35 ** np.arange(6)
X = H / H[0]


@needs_ladders
def test_scores_on_meep_ladders():
    ladders, score = load(LADDERS)
    scores = score(ladders, assess)
    assert scores["answered"] >= 0.9
    assert scores["coverage"] >= 0.95
    assert scores["false_pass"] <= 0.01
    assert scores["median_width"] <= 2.5
    assert scores["pass_rate"] >= 0.38


@needs_ladders
def test_coverage_holds_on_families_that_the_prior_has_not_seen():
    assert score_with_families_left_out(*load(LADDERS))["coverage"] >= 0.95


def test_coverage_holds_on_synthetic_ladders():
    hits = {family: [] for family in FAMILIES}
    for ladder in synthetic_ladders(seed=5, per_family=20):
        for count in (4, 6):
            found = assess(ladder["h_um"][:count], ladder["values"][:count])
            if found.uncertainty is not None:
                hits[ladder["family"]].append(abs(found.value - 1) <= found.uncertainty)
    assert np.mean(np.concatenate([*hits.values()])) >= 0.95
    # Three standard errors below 95%, for 40 draws.
    assert min(np.mean(family) for family in hits.values()) >= 0.845


@pytest.mark.parametrize("order", [1, 1.5, 2, 3, 4])
def test_a_clean_power_is_extrapolated_with_its_order(order):
    found = assess(H, 3 + 0.1 * X**order)
    assert found.order == pytest.approx(order, abs=0.02)  # the step of the search
    assert abs(found.value - 3) <= found.uncertainty < 0.1 * X[-1] ** min(order, 2)


@pytest.mark.parametrize(("h_unit", "scale", "offset"), [(1e-6, 1e-33, 0), (1e3, -2e14, 7e14)])
def test_units_scale_and_order_of_rungs_change_nothing(h_unit, scale, offset):
    values = np.array([0.70, 0.74, 0.785, 0.801, 0.798, 0.804])
    plain, other = assess(H, values), assess(H[::-1] * h_unit, values[::-1] * scale + offset)
    assert (other.value - offset) / scale == pytest.approx(plain.value, rel=1e-7)  # bisection
    assert other.uncertainty / abs(scale) == pytest.approx(plain.uncertainty, rel=1e-6)


@pytest.mark.parametrize("correlated", [True, False])
def test_a_spectrum_is_covered_at_all_frequencies_together(correlated):
    rng, f = np.random.default_rng(3), np.linspace(0, 6, 25)
    hits = []
    for _ in range(30):
        waves = [np.sin(f + phase) * rng.normal() for phase in rng.uniform(0, 7, 5)]
        scatter = np.array(waves) if correlated else rng.normal(size=(5, 25))
        found = assess(H[:5], np.cos(f) + 0.05 * X[:5, None] ** 2 * (np.sin(2 * f) + 0.2 * scatter))
        hits.append((abs(found.value - np.cos(f)) <= found.uncertainty).all())
    assert np.mean(hits) >= 0.9  # 95%, less one standard error for 30 draws


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([15, 20, 25], [0.448, 0.492, 0.456]),
        ([15, 20, 25], [0.411, 0.446, 0.430]),
        ([10, 15, 20, 25], [0.26, 0.32, 0.47, 0.43]),
        ([10, 15, 22, 34], [0.26, 0.32, 0.47, 0.43]),
        ([10, 20, 40, 80], [0.26, 0.32, 0.47, 0.43]),
    ],
)
def test_ladders_that_users_took_for_converged_are_not(cells, values):
    found = assess(1 / np.array(cells), values)
    assert found.uncertainty is None or found.uncertainty > 0.01


def test_two_rungs_that_agree_across_a_turning_point_are_not_believed():
    x2 = X[:4] ** 2
    values = 0.5 + 0.4 * (x2 - x2**2 / (x2[-1] + x2[-2]))
    assert values[-1] == pytest.approx(values[-2])
    found = assess(H[:4], values)
    assert found.uncertainty is None or abs(found.value - 0.5) <= found.uncertainty


@pytest.mark.parametrize(
    ("h", "values"),
    [
        (H[:3], X[:3] ** 2),
        (H, 1 / X),
        (H, np.log(X)),
        (H, [1, 2, np.nan, 2, 2, 2]),
        ([1, 0.99, 0.98, 0.97], [1, 1.001, 1.0015, 1.0017]),
    ],
)
def test_it_declines_when_the_data_support_no_claim(h, values):
    found = assess(h, values)
    assert found.uncertainty is None
    assert found.reason


@pytest.mark.parametrize(
    ("h", "values"),
    [
        ([], []),
        ([1, 2], [1]),
        ([1, 1, 2, 3], [1, 2, 3, 4]),
        ([0, 1, 2, 3], [1, 2, 3, 4]),
        ([1, 2], ["a", "b"]),
        ([1, 2], [1j, 2]),
        ([1, 2], [[1, 2], [1]]),
        (None, None),
    ],
)
def test_bad_input_gets_a_coded_error(h, values):
    with pytest.raises(yf.YeeflowError, match="invalid-argument"):
        yf.convergence.assess(h, values)


def test_a_constant_column_does_not_spoil_a_spectrum():
    found = assess(H, np.column_stack([0 * X, 1 + 0 * X, 2 + X**2]))
    assert (abs(found.value - [0, 1, 2]) <= found.uncertainty).all()
    assert found.uncertainty[1] < 1e-9


def test_the_tail_of_a_resonance_that_draws_near_is_not_taken_for_a_small_value():
    tail = 1 / (1 + (200 * X[:4] ** 2) ** 2)  # its limit is 1
    assert assess(H[:4], np.column_stack([X[:4] ** 2, 1 + X[:4] ** 2, tail])).uncertainty is None
