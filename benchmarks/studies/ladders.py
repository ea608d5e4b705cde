"""Scores `assess` on ladders with known limits, also with its prior fitted to other families only.

python -m benchmarks.studies.ladders DIR, where DIR holds ladders.json and its score.py
"""

import json
import runpy
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.studies.synthetic_ladders import synthetic_ladders
from yeeflow.convergence.error_models import PRIOR, models, posterior
from yeeflow.convergence.estimator import Assessment, assess

Ladder = Mapping[str, Any]
Score = Callable[..., dict[str, float]]


def load(folder: Path) -> tuple[list[Ladder], Score]:
    ladders = json.loads((folder / "ladders.json").read_text())["ladders"]
    return ladders, runpy.run_path(str(folder / "score.py"))["score"]


def fitted_prior(ladders: Sequence[Ladder]) -> dict[str, float]:
    """The weights of the kinds of error that make these ladders and their limits most likely."""
    kinds, even = np.array(models().kind), dict.fromkeys(PRIOR, 1.0)
    likelihoods = []
    for ladder in ladders:
        errors = np.array(ladder["values"]) - ladder["exact"]
        laws = posterior(np.array(ladder["h_um"]), errors[:, None] / np.ptp(errors), even)
        at_limit = (1 + (laws.centre / laws.scale) ** 2 / laws.degrees) ** (-(laws.degrees + 1) / 2)
        joint = np.exp(laws.log_weight - laws.log_weight.max()) * at_limit / laws.scale
        likelihoods.append([joint[kinds == kind].sum() for kind in PRIOR])
    weights = np.ones(len(PRIOR))
    for _ in range(50):  # expectation-maximisation, with five imagined ladders of each kind
        shares = likelihoods * weights
        weights = (shares / shares.sum(axis=1, keepdims=True)).sum(axis=0) + 5
    return dict(zip(PRIOR, weights / weights.sum(), strict=True))


def score_with_families_left_out(ladders: Sequence[Ladder], score: Score) -> dict[str, float]:
    families = {ladder["family"] for ladder in ladders}
    priors = {f: fitted_prior([x for x in ladders if x["family"] != f]) for f in families}
    prior_of = {ladder["values"][0]: priors[ladder["family"]] for ladder in ladders}

    def blind(h: list[float], values: list[float]) -> Assessment:
        return assess(h, values, prior_of[values[0]])

    return score(ladders, blind)


def main() -> None:
    ladders, score = load(Path(sys.argv[1]))
    rows = {
        "Meep's ladders": score(ladders, assess),
        "each family left out of the prior": score_with_families_left_out(ladders, score),
        "synthetic ladders": score(synthetic_ladders(2027, 40), assess),
    }
    print(f"| | {' | '.join(next(iter(rows.values())))} |\n{'|---' * 7}|")
    for name, scores in rows.items():
        print(f"| {name} | {' | '.join(f'{value:.3f}' for value in scores.values())} |")


if __name__ == "__main__":
    main()
