"""`python -m benchmarks.faults.kills [FIRST_SEED] [SEEDS]`: SIGKILL at seeded random moments.

Each seed starts a job through a real MCP server, kills something, checks what is left while
nothing else is called, and makes the same call again. That call is struck too, often while its
processes start. The third must give the undisturbed answer. So 100 seeds are 200 kills.
"""

import contextlib
import random
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from benchmarks.faults.jobs import JOBS
from benchmarks.faults.lab import (
    MODULES,
    PATIENCE_S,
    Lab,
    alive,
    eventually,
    kill,
    wait_until_ended,
)
from benchmarks.faults.results import data_of, data_under
from yeeflow.results.result import open_result

KINDS = ("run", "run", "sweep", "sweep", "study")  # a study takes longest
VICTIMS = ("server", "engine", "solver") * 3 + ("all",)


@dataclass
class Undisturbed:
    outcome: list[Any]
    data: set[str]
    cpu_s: float


def plan_of(seed: int) -> tuple[str, list[tuple[str, float]]]:
    """The job, and for each kill its victim and the share of the work that comes before it."""
    draw = random.Random(seed)
    return draw.choice(KINDS), [(draw.choice(VICTIMS), draw.random()) for _ in range(2)]


class Campaign:
    def __init__(self, lab: Lab) -> None:
        self._lab, self._server = lab, lab.server()
        self._undisturbed: dict[str, Undisturbed] = {}
        self._earlier_results: dict[Path, str] = {}
        self._cut_off = False  # a power cut leaves nobody to mend the history until the next call
        self._server.call(**JOBS["run"].call(lab.folder / "first"), wait_s=PATIENCE_S)
        solver_s, engine_s, all_s = (
            sum(map(_cpu_s, lab.processes(role))) for role in ("solver", "engine", None)
        )
        self._restart_s = {"solver": solver_s, "engine": solver_s + engine_s}
        self._restart_s |= {"server": all_s, "all": all_s}

    def trial(self, seed: int) -> list[str]:
        """What happened, in words. Raises AssertionError if something that must hold does not."""
        kind, kills = plan_of(seed)
        job, wanted, folder = JOBS[kind], self._reference(kind), self._lab.folder / f"seed-{seed}"
        story, finished, work_s = [kind], {}, wanted.cpu_s
        for number, (victim, share) in enumerate(kills, 1):
            clock, completed = _WorkClock(self._lab), _completed_runs(folder)
            request = self._server.ask(**job.call(folder), wait_s=0)
            while clock.read() < share * work_s and _completed_runs(folder) == completed:
                time.sleep(0.02)
                assert clock.wall_s() < PATIENCE_S, "the job is stuck"
            late = _completed_runs(folder) > completed
            if late and number == 1:  # the reference had imports to do
                wanted.cpu_s = min(wanted.cpu_s, clock.read())
            if victim in MODULES:  # a call that finds all its solves done starts no solver
                eventually(partial(self._can_strike, victim, folder, completed))
            self._strike(victim, let_run_end=number == len(kills))
            results = data_under(folder)
            assert set(results.values()) <= wanted.data, "a partial result reads as complete"
            finished = {place: _written(place) for place in results} | finished
            if victim in ("server", "all"):
                self._server = self._lab.server()
            else:
                self._check_report(request, kind)
            work_s = self._restart_s[victim] + (1 - share) * wanted.cpu_s
            story += [victim, *["late"] * late]

        again = self._server.call(**job.call(folder), wait_s=PATIENCE_S)
        assert job.outcome(again) == wanted.outcome, again
        results = data_under(folder)
        assert set(results.values()) == wanted.data, "the data differ from the undisturbed job's"
        for place, written in finished.items():
            copy_of_a_rung = (kind, place) == ("study", folder)
            assert copy_of_a_rung or _written(place) == written, f"{place} was solved again"
        assert all(data_of(place) == data for place, data in self._earlier_results.items())
        self._earlier_results = results
        self._lab.wait_until_history_is_settled()
        wait_until_ended(self._orphans)
        self._cut_off = False
        resumed = any(open_result(place).manifest["run"]["resumed_at_step"] for place in results)
        return story + ["resumed"] * resumed

    def close(self) -> None:
        self._server.close()
        self._lab.wait_until_empty()

    def _reference(self, kind: str) -> Undisturbed:
        if kind not in self._undisturbed:
            clock, folder = _WorkClock(self._lab), self._lab.folder / kind
            answer = self._server.call(**JOBS[kind].call(folder), wait_s=PATIENCE_S)
            assert answer["status"] == "completed", answer
            data = set(data_under(folder).values())
            self._undisturbed[kind] = Undisturbed(JOBS[kind].outcome(answer), data, clock.read())
        return self._undisturbed[kind]

    def _can_strike(self, victim: str, folder: Path, completed: int) -> bool:
        return bool(self._lab.processes(victim)) or _completed_runs(folder) > completed

    def _strike(self, victim: str, let_run_end: bool) -> None:
        """Unless a dead server's run is left to end, the next call has to join it."""
        lab = self._lab
        if victim == "all":  # a power cut
            while everything := lab.processes():
                kill(everything)
            self._server.close()
        elif victim == "server":
            kill([self._server.process])
            self._server.close()
            if let_run_end:
                lab.wait_until_empty()
        else:
            targets = lab.processes(victim)
            children = [child for target in targets for child in _descendants(target)]
            kill(targets)
            wait_until_ended(lambda: alive(children))
            if victim == "engine" and not self._cut_off:
                assert not (left := lab.unfinished_in_history()) or lab.processes("engine"), left
        self._cut_off |= victim == "all"

    def _orphans(self) -> list[psutil.Process]:
        family = {self._server.process.pid, *(p.pid for p in _descendants(self._server.process))}
        return [process for process in self._lab.processes() if process.pid not in family]

    def _check_report(self, request: int, kind: str) -> None:
        """The call that was struck ends as interrupted, or with the whole answer."""
        first = self._server.answer(request)
        assert "run_id" in first, first
        ended = self._server.call("run_status", run_id=first["run_id"], wait_s=PATIENCE_S)
        if ended["status"] != "interrupted":
            assert JOBS[kind].outcome(ended) == self._undisturbed[kind].outcome, ended


class _WorkClock:
    """CPU seconds of the lab's processes, so that a moment means the same on a busy machine."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._used_s: dict[psutil.Process, float] = {}
        self._began_s, self._zero_s = time.monotonic(), 0.0
        self._zero_s = self.read()

    def read(self) -> float:
        for process in self._lab.processes():
            self._used_s[process] = max(_cpu_s(process), self._used_s.get(process, 0))
        return sum(self._used_s.values()) - self._zero_s

    def wall_s(self) -> float:
        return time.monotonic() - self._began_s


def _cpu_s(process: psutil.Process) -> float:
    with contextlib.suppress(psutil.Error):
        return float(sum(process.cpu_times()[:2]))
    return 0


def _descendants(process: psutil.Process) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        return list(process.children(recursive=True))
    return []


def _completed_runs(folder: Path) -> int:
    statuses = folder.glob(".yeeflow/[0-9]*.json")
    return sum(b'"status":"completed"' in status.read_bytes() for status in statuses)


def _written(place: Path) -> int:
    return (place / "manifest.json").stat().st_mtime_ns


def main(first_seed: int = 0, count: int = 100) -> int:
    seeds, tally = list(range(first_seed, first_seed + count)), Counter[str]()
    while seeds:  # a failure keeps its folder, and the next seed gets a new one
        with Lab(Path(tempfile.mkdtemp(prefix="kills-")), YEEFLOW_CHECKPOINT_S=0.02) as lab:
            campaign = Campaign(lab)
            try:
                while seeds:
                    story = campaign.trial(seed := seeds.pop(0))
                    print(f"seed {seed}: ok,", *story, flush=True)
                    tally.update(["ok", *story])
                campaign.close()
            except Exception:
                print(f"seed {seed}: FAILED, {plan_of(seed)}, in {lab.folder}", flush=True)
                traceback.print_exc()
                tally["FAILED"] += 1
            else:
                shutil.rmtree(lab.folder)
    print(dict(tally))
    return tally["FAILED"] > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
