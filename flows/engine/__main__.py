"""`python -m yeeflow.flows.engine DEVICE`: starts a run for each JSON line on standard input.

It answers each line with `{"run_id"}` or `{"issues"}`. After an empty line or the end of input it
finishes its runs and exits.
"""

import functools
import gc
import os
import sys

from yeeflow.schemas.processes import claim_stdout
from yeeflow.tasks.solver_process import warm_solver


def main(device: str) -> None:
    wire = claim_stdout()
    warm_solver(device)  # first, so that both processes load side by side
    gc.disable()  # until Prefect has loaded: imports make many objects and no garbage
    sys.setswitchinterval(0.001)  # short calls wait less behind a thread that is importing

    import ssl

    from yeeflow.flows.engine.requests import serve
    from yeeflow.flows.engine.settings import users_server

    if not users_server():  # each Prefect client would read all root certificates, and use none
        cached = functools.cache(ssl.create_default_context)
        ssl.create_default_context = cached  # type: ignore[assignment]
    serve(wire)
    sys.stderr.flush()
    os._exit(0)  # all is saved, and tearing Prefect down would take another half second


if __name__ == "__main__":
    main(sys.argv[1])
