"""The runs that the planner will probably ask for, so that idle workers can begin them.

A study measures only the runs that it does ask for, so a wrong guess cannot change its answer.
"""

from yeeflow.convergence.history import Budget, History
from yeeflow.convergence.probes import finest_pair, knobs_to_probe
from yeeflow.convergence.refinement.knobs import OPENING_LEVELS, Knobs
from yeeflow.convergence.repairs import settle


def likely_runs(history: History, budget: Budget) -> list[Knobs]:
    """The probes that are still due, and the opening rungs. Later rungs depend on these."""
    if not history.trials:
        return [Knobs().raised("run_time"), *map(Knobs().at, OPENING_LEVELS)]
    settings, trials = settle(history, budget)[0], history.trials
    due = (k for k in knobs_to_probe(trials[0]) if not finest_pair(trials, k, getattr(settings, k)))
    tried = {trial.knobs for trial in trials}
    return [
        knobs
        for knobs in (*map(settings.raised, due), *map(settings.at, OPENING_LEVELS))
        if knobs not in tried and budget.covers(history.cost(knobs))
    ]
