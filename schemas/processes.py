"""How our processes start and talk: a clean environment, and one JSON object a line."""

import json
import os
import subprocess
from pathlib import Path
from typing import IO, Any

FOREIGN_PREFIXES = ("PREFECT_", "TI_", "OTEL_")
FOLDER_VARIABLES = ("PREFECT_HOME", "YEEFLOW_HOME")
# Windows ignores Popen's start_new_session and process_group; this flag keeps Ctrl-C from a child.
OWN_GROUP: int = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


def child_environment() -> dict[str, str]:
    """Ours, less the settings that could send a run to another server or another device."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.upper().startswith(FOREIGN_PREFIXES)
    }
    # Without cached bytecode every start compiles Prefect anew, which doubles its time.
    kept.pop("PYTHONDONTWRITEBYTECODE", None)
    for name in FOLDER_VARIABLES:
        if folder := os.environ.get(name):
            kept[name] = str(Path(folder).expanduser().absolute())  # children run elsewhere
    return kept | {"DO_NOT_TRACK": "1", "TI_SKIP_VERSION_CHECK": "ON"}


def claim_stdout() -> IO[str]:
    """The real standard output. From now on, what libraries print goes to standard error."""
    wire = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    os.dup2(2, 1)
    return wire


def send(pipe: IO[str], message: dict[str, Any]) -> None:
    pipe.write(json.dumps(message) + "\n")
    pipe.flush()
