"""What a Dask process must be and see before it is given a solve. It runs in that process."""

import asyncio
import importlib.metadata
import os
import platform
import socket
import tempfile
from pathlib import Path
from typing import Any

from yeeflow.results.reuse import solver_fingerprint
from yeeflow.schemas.issues import YeeflowError

PACKAGES = ("yeeflow", "taichi", "prefect", "prefect-dask", "distributed")

_last_server: dict[str, Any] = {}


def own_software() -> dict[str, str]:
    return {
        "Python": ".".join(platform.python_version_tuple()[:2]),
        **{name: importlib.metadata.version(name) for name in PACKAGES},
        "yeeflow's solver code": solver_fingerprint()[:12],
    }


def require_software(wanted: dict[str, str]) -> None:
    os.environ["DO_NOT_TRACK"] = "1"  # before this process imports Prefect
    own = own_software()
    if differences := [f"{k} {own.get(k)}, not {v}" for k, v in wanted.items() if own.get(k) != v]:
        message = f"Dask on {socket.gethostname()} has {'; '.join(differences)}."
        raise YeeflowError("cluster-mismatch", message)


async def vet_worker(
    software: dict[str, str], token: str, settings: dict[str, Any] | None
) -> Exception | None:
    """`token` is a new file in the output folder. `settings` are those of Prefect's client."""
    try:
        await asyncio.to_thread(require_software, software)  # the worker must go on answering
        await asyncio.to_thread(_require_storage, Path(token))
        if settings:
            await asyncio.to_thread(_require_server, settings)
    except Exception as error:  # if it were raised, Dask would log the settings' password
        return error
    return None


def _require_storage(token: Path) -> None:
    try:
        token.read_bytes()
        tempfile.TemporaryFile(dir=token.parent).close()
    except OSError as error:
        message = (
            f"A worker on {socket.gethostname()} does not share {token.parents[1]} "
            f"with the caller: {error.strerror}."
        )
        raise YeeflowError("cluster-storage", message, path="output_dir") from None


def _require_server(settings: dict[str, Any]) -> None:
    from prefect.context import SettingsContext
    from prefect.events.worker import EventsWorker

    from yeeflow.tasks.cluster.prefect_server import server_problem

    with SettingsContext(**settings):
        if problem := server_problem():
            raise YeeflowError("prefect-unreachable", f"On {socket.gethostname()}: {problem}")
    if _last_server != (server := settings["settings"]["api"]):
        EventsWorker.drain_all(timeout=1)  # it would go on reporting to the server that it knows
        _last_server.clear()
        _last_server.update(server)
