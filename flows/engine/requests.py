"""Takes requests from the front, and gives each run a thread."""

import base64
import contextlib
import json
import pickle
import sys
import threading
import traceback
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import yeeflow.flows
from yeeflow.flows.engine.database import wanted_home
from yeeflow.flows.engine.settings import listen_and_configure, orphaned_engines
from yeeflow.results.reuse import solver_fingerprint
from yeeflow.results.room import full_disk
from yeeflow.results.runs import FolderBusy, OwnedRun, Progress
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.processes import send
from yeeflow.tasks.active_run import ActiveRun, Answer
from yeeflow.tasks.solve import Solve
from yeeflow.tasks.solver_process import POLL_S, close_solvers

if TYPE_CHECKING:
    from yeeflow.flows.engine.history import History

Request = dict[str, Any]

_importing = threading.Lock()  # two threads that import one package can see it half made


def serve(wire: IO[str]) -> None:
    solver_fingerprint()  # of the code that the solver is loading now
    history = ThreadPoolExecutor(1).submit(_open_history)
    runs: list[threading.Thread] = []
    with contextlib.suppress(OSError), wire:  # runs outlive their front
        for request in _requests():
            if no_space := full_disk(None, wanted_home()):
                send(wire, {"issues": [no_space.issue.model_dump(mode="json")]})
            elif history.done() and (error := history.exception()):
                traceback.print_exception(error)
                break  # the front then starts a new engine, which may fare better
            else:
                send(wire, _reply_to(request, history, runs))
    for run in runs:
        run.join()
    with ThreadPoolExecutor(1) as meanwhile:
        meanwhile.submit(close_solvers)
        if (history.done() or orphaned_engines()) and not history.exception():
            history.result().close()


def _requests() -> Iterator[Request]:
    with contextlib.suppress(ValueError):  # an empty line, or one that was cut off
        yield from map(json.loads, sys.stdin.buffer)


def _open_history() -> "History":
    if no_space := full_disk(None, wanted_home()):
        raise no_space
    listener = listen_and_configure()

    import yeeflow.flows.simulation  # noqa: F401  (every run needs it)
    from yeeflow.flows.engine.history import History
    from yeeflow.tasks.stage import hide_routine_logs

    hide_routine_logs()
    return History(listener)


def _reply_to(
    request: Request, history: "Future[History]", runs: list[threading.Thread]
) -> Request:
    folder, checked = Path(request["output_dir"]), request["checked_solve"]
    try:
        owned = OwnedRun(folder, request["flow"], request["sha256"], listed=True)
    except YeeflowError as error:
        owner = error.owner if isinstance(error, FolderBusy) else None
        if owner and owner.request_sha256 == request["sha256"]:  # the same call again joins it
            return {"run_id": owner.run_id}
        return {"issues": [error.issue.model_dump(mode="json")]}
    run = ActiveRun(owned, Solve(folder, **checked) if checked else None)
    runs[:] = [thread for thread in runs if thread.is_alive()]
    runs.append(threading.Thread(target=_run, args=(run, request, history)))
    runs[-1].start()
    return {"run_id": owned.record.run_id}


def _run(run: ActiveRun, request: Request, history: "Future[History]") -> None:
    def work() -> Answer:
        while not wait([history], POLL_S).done:
            run.report(run.head_start.progress if run.head_start else Progress(message="starting"))
            if run.should_stop():
                raise CancelledError
        with _importing:
            flow = getattr(yeeflow.flows, request["flow"])
            # Functions from the caller's own modules arrive by name.
            sys.path += [entry for entry in request["sys_path"] if entry not in sys.path]
            arguments = pickle.loads(base64.b64decode(request["arguments"]))
        return history.result().record(lambda: flow(output_dir=request["output_dir"], **arguments))

    try:
        run.carry_out(work)
    except BaseException:  # the status has it; the log gets the details
        traceback.print_exc()
