"""A solver process that stays warm between solves: `python -m yeeflow.solver.worker DEVICE`.

It reads JSON lines, `{"sim_text", "folder"}` to solve or `{"stop": true}`, and answers each solve
with `start` and `progress` events and then one of `done`, `stopped` and `error`. It ends with its
standard input, so it never outlives its parent.
"""

import contextlib
import gc
import json
import os
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from yeeflow.schemas.processes import claim_stdout, send

Message = dict[str, Any]


class Requests:
    """Standard input, read on a thread so that a stop arrives in the middle of a solve."""

    def __init__(self) -> None:
        self.solves: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self.stop = threading.Event()
        self.unanswered = threading.Event()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        with open(0, "rb", closefd=False) as pipe, contextlib.suppress(ValueError):
            for request in map(json.loads, pipe):
                if request.get("stop"):
                    self.stop.set()
                else:
                    self.stop.clear()
                    self.unanswered.set()
                    self.solves.put(request)
        if self.unanswered.is_set():  # the folder's lock died with the parent: write no more
            os._exit(1)
        self.solves.put(None)


def main(device: str) -> None:
    wire = claim_stdout()
    requests = Requests()
    _warm_up(device)
    for request in iter(requests.solves.get, None):
        outcome = _solve(request, device, lambda event: send(wire, event), requests.stop.is_set)
        requests.unanswered.clear()
        send(wire, outcome)
        gc.collect()  # an idle solver must not sit on the last solve's fields

    import taichi as ti

    ti.reset()  # saves the compiled kernels for the next process


def _warm_up(device: str) -> None:
    gc.disable()  # imports make many objects and no garbage
    import yeeflow.results.write
    import yeeflow.solver.solve  # noqa: F401
    from yeeflow.schemas.issues import YeeflowError
    from yeeflow.solver.devices import start

    with contextlib.suppress(YeeflowError):  # the first solve reports a missing device
        start(device)
    gc.freeze()
    gc.enable()


def _solve(
    request: Message,
    device: str,
    report: Callable[[Message], None],
    should_stop: Callable[[], bool],
) -> Message:
    from yeeflow.results.folder import CONTROL_FOLDER
    from yeeflow.results.reuse import solve_key
    from yeeflow.results.write import write_result
    from yeeflow.schemas.issues import YeeflowError, issue
    from yeeflow.schemas.spec import load_solved
    from yeeflow.solver.checkpoint import Checkpoint
    from yeeflow.solver.solve import Stopped, solve

    folder, sim_text = Path(request["folder"]), request["sim_text"]
    key = solve_key(sim_text, device)
    checkpoint = Checkpoint(folder / CONTROL_FOLDER / "checkpoint.h5", key)
    try:
        recording = solve(load_solved(sim_text.encode()), device, report, should_stop, checkpoint)
        write_result(folder, sim_text, recording, key)
        checkpoint.discard()
    except Stopped:
        return {"event": "stopped"}
    except YeeflowError as error:
        issues = [error.issue, *error.issues]
    except Exception as error:
        traceback.print_exc()
        issues = [issue("solver-run-failed", f"{type(error).__name__}: {str(error)[-500:]}")]
    else:
        return {"event": "done", "aborted": recording.run["aborted"]}
    return {"event": "error", "issues": [each.model_dump(mode="json") for each in issues]}


if __name__ == "__main__":
    main(sys.argv[1])
