"""Pins Prefect to this process and this machine. It must run before Prefect is imported."""

import contextlib
import hashlib
import os
import secrets
import socket
from pathlib import Path

from filelock import FileLock, Timeout

from yeeflow.flows.engine.database import ready_home, wanted_home
from yeeflow.results.user_folder import user_folder
from yeeflow.schemas.cluster import PRIVATE_SERVER_VARIABLE

TURNED_OFF = (
    "SERVER_ANALYTICS_ENABLED",
    "CLOUD_ENABLE_ORCHESTRATION_TELEMETRY",
    "TELEMETRY_ENABLE_RESOURCE_METRICS",
    "SERVER_EPHEMERAL_ENABLED",
    "CLIENT_CSRF_SUPPORT_ENABLED",
    "CLIENT_SERVER_VERSION_CHECK_ENABLED",
)


def offline_settings() -> dict[str, str]:
    """For any Prefect server of ours: the run history's home, no profile, proxy or analytics."""
    return {
        "PREFECT_HOME": str(ready_home()),
        "PREFECT_PROFILES_PATH": str(user_folder("no-profiles.toml")),
        PRIVATE_SERVER_VARIABLE: "true",
        "NO_PROXY": "*",
        "no_proxy": "*",
        **{f"PREFECT_{name}": "false" for name in TURNED_OFF},
    }


def users_server() -> str | None:
    """The user's own Prefect server. The front names it only to an engine for cluster runs."""
    return None if PRIVATE_SERVER_VARIABLE in os.environ else os.environ.get("PREFECT_API_URL")


def listen_and_configure() -> socket.socket | None:
    """The socket for this process's own Prefect server, unless the user's is to be used."""
    if users_server():
        return None
    listener = socket.create_server(("127.0.0.1", 0))
    # Without this, each reply waits 40 ms for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    password = f"yeeflow:{secrets.token_hex(16)}"
    os.environ.update(
        offline_settings(),
        PREFECT_API_URL=f"http://127.0.0.1:{listener.getsockname()[1]}/api",
        PREFECT_API_AUTH_STRING=password,
        PREFECT_SERVER_API_AUTH_STRING=password,
        PREFECT_CLIENT_MAX_RETRIES="100",  # at 0.05 s each, while SQLite is busy
    )
    return listener


def engine_marks() -> Path:
    """Each live engine holds the lock of one file here, and removes it on a clean exit."""
    if url := users_server():  # only an engine that reports there can mend its history
        return wanted_home() / f"yeeflow-engines-{hashlib.sha256(url.encode()).hexdigest()[:12]}"
    return wanted_home() / "yeeflow-engines"


def orphaned_engines() -> list[Path]:
    orphans = []
    for mark in engine_marks().glob("*"):
        with contextlib.suppress(Timeout), FileLock(mark, blocking=False):
            orphans.append(mark)
    return orphans
