"""`python -m yeeflow.flows.engine.mender`: ends the flows that a killed engine left running.

Each engine has one, which loads nothing until its input ends, and that happens only if the engine
is killed. So the history is right even if nobody calls yeeflow again.
"""

import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen


def start_mender() -> "Popen[bytes]":
    """It sets to work when its `stdin` is closed, by the caller or by the caller's death."""
    from subprocess import DEVNULL, PIPE, Popen

    from yeeflow.flows.engine.settings import users_server
    from yeeflow.schemas.processes import OWN_GROUP, child_environment

    command = [sys.executable, "-P", "-m", __name__]
    environment = dict(os.environ) if users_server() else child_environment()
    return Popen(
        command,
        stdin=PIPE,
        stdout=DEVNULL,
        env=environment,
        start_new_session=True,
        creationflags=OWN_GROUP,
    )


def main() -> None:
    sys.stdin.buffer.read()

    import gc

    from yeeflow.flows.engine.settings import listen_and_configure, orphaned_engines

    if orphaned_engines():
        gc.disable()  # imports make many objects and no garbage
        listener = listen_and_configure()

        from yeeflow.flows.engine.api_server import ApiServer
        from yeeflow.flows.engine.history import mend_orphans

        server = ApiServer(listener) if listener else None
        mend_orphans()
        if server:
            server.stop()
    os._exit(0)  # tearing Prefect down would take half a second


if __name__ == "__main__":
    main()
