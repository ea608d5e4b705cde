"""Tools that start, follow and cancel runs."""

import itertools
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from yeeflow.agent_tools import selection
from yeeflow.agent_tools.arguments import DEFAULT_WAIT_S, Device, OutputDir, RunId, WaitSeconds
from yeeflow.agent_tools.specs import SpecArgument
from yeeflow.engine.simulation import start_simulation
from yeeflow.engine.waiting import cancel, mend_history_of, raise_if_failed, wait_for
from yeeflow.results.runs import Progress, RunRecord, Status, recent_runs
from yeeflow.schemas.issues import Issue


class RunAnswer(BaseModel):
    """The state of a run. Once it has completed, the keys of its answer join these."""

    model_config = ConfigDict(extra="allow")

    run_id: str
    output_dir: str
    status: Status
    flow_run_id: str | None = None
    progress: Progress | None = None
    error: Issue | None = None


class SimulationAnswer(RunAnswer):
    monitors: list[str] | None = None
    run: dict[str, Any] | None = None
    input_sha256: str | None = None
    reused: bool | None = None
    issues: list[Issue] | None = None


class ListedRun(BaseModel):
    run_id: str
    flow: str
    status: Status
    output_dir: str
    started_at: str


class RunList(BaseModel):
    runs: list[ListedRun]


A = TypeVar("A", bound=RunAnswer)


def run_simulation(
    spec: SpecArgument,
    output_dir: OutputDir = None,
    device: Device = "cpu",
    wait_s: WaitSeconds = DEFAULT_WAIT_S,
    reuse: Annotated[bool, Field(description="Reuse a finished solve of the same spec.")] = True,
) -> SimulationAnswer:
    """Check and solve a spec, and select its result for the tools that read results.

    If the status is still `running` after wait_s, call run_status with the run_id. One run says
    nothing of its own error: use run_convergence for a number that you will quote.
    """
    run_id = start_simulation(spec, output_dir, device, reuse)
    return wait_for_new(SimulationAnswer, run_id, wait_s)


def run_status(run_id: RunId, wait_s: WaitSeconds = 0.0) -> RunAnswer:
    """The status and progress of a run, after waiting up to wait_s for it to end.

    A completed run gives its answer and becomes the selected result. An interrupted one carries on
    when the call that started it is made again.
    """
    return answer_of(RunAnswer, wait_for(run_id, wait_s))


def cancel_run(run_id: RunId) -> RunAnswer:
    """Stop a run. Finished solves stay on disk, and a run that has ended is left as it is."""
    return answer_of(RunAnswer, cancel(run_id))


def list_runs(
    limit: Annotated[int, Field(ge=1, le=100, description="The most runs to list.")] = 20,
) -> RunList:
    """This user's runs, newest first, whichever process started them."""
    records = list(itertools.islice(recent_runs(), limit))
    mend_history_of(*records)
    return RunList(runs=[ListedRun(**record.model_dump(mode="json")) for record in records])


def answer_of(answer: type[A], record: RunRecord) -> A:
    if record.status == "completed":
        selection.note_finished(record.output_dir)
    state = record.model_dump(include=set(RunAnswer.model_fields))
    return answer.model_validate(record.answer | state)


def wait_for_new(answer: type[A], run_id: str, wait_s: float) -> A:
    record = wait_for(run_id, wait_s)
    if record.status == "failed":
        raise_if_failed(record)
    return answer_of(answer, record)
