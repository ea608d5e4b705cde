"""A few trials of the campaigns in benchmarks/faults, which say what must hold."""

import contextlib
import subprocess

import pytest

from benchmarks.faults.full_disk import DiskTrials, small_disks
from benchmarks.faults.kills import Campaign, plan_of
from benchmarks.faults.lab import Lab

SEEDS = (39, 7, 48)


def test_nothing_is_lost_or_left_after_seeded_kills(tmp_path):
    plans = [plan_of(seed) for seed in SEEDS]
    assert {kind for kind, _ in plans} == {"run", "study", "sweep"}
    assert {victim for _, kills in plans for victim, _ in kills} == {"server", "engine", "solver"}
    with Lab(tmp_path, YEEFLOW_CHECKPOINT_S=0.02) as lab:
        campaign = Campaign(lab)
        for seed in SEEDS:
            campaign.trial(seed)
        campaign.close()


@pytest.fixture
def lab_on_small_disks(tmp_path):
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(small_disks(tmp_path))
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("may not mount a tmpfs")
        yield stack.enter_context(Lab(tmp_path, YEEFLOW_CHECKPOINT_S=0.02))


def test_a_full_disk_is_named_and_the_same_call_works_once_there_is_space(lab_on_small_disks):
    trials = DiskTrials(lab_on_small_disks)
    for case in ("out during", "out before", "yeeflow before", "prefect before"):
        assert trials.trial("run", *case.split()) == "insufficient-disk"
    assert trials.trial("run", "yeeflow", "during") == "completed"
    assert trials.trial("sweep", "yeeflow", "during") == "insufficient-disk"
    trials.close()
