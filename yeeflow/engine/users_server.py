"""The settings of the user's own Prefect server, to which runs on a cluster report."""

import json
import os
import subprocess
import sys

from yeeflow.schemas.issues import YeeflowError


def users_server() -> dict[str, str]:
    """As environment variables; none if there is no server. Raises if it cannot be used.

    Prefect itself finds them, in a child with our environment and working folder.
    """
    child = subprocess.run(
        [sys.executable, "-P", "-m", "yeeflow.flows.users_server"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=os.environ | {"DO_NOT_TRACK": "1"},
    )
    if child.returncode:
        reason = " ".join(child.stderr.decode(errors="replace").split())[-400:]
        fix = "`prefect config view` shows them."
        raise YeeflowError("prefect-unreachable", f"Cannot read Prefect's settings: {reason}", fix)
    found = json.loads(child.stdout)
    if found["problem"]:
        raise YeeflowError("prefect-unreachable", found["problem"])
    return dict(found["settings"])
