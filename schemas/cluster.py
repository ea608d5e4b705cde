"""The `cluster` option: the address of a Dask scheduler, checked without importing Dask."""

import importlib.util
import re

from yeeflow.schemas.issues import YeeflowError

# Set in a process that hosts yeeflow's own Prefect server, which no worker is told of.
PRIVATE_SERVER_VARIABLE = "PREFECT_YEEFLOW_PRIVATE_SERVER"

_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]{1,253}|\[[0-9a-fA-F:]+\]):(?P<port>[0-9]{1,5})")


def require_cluster(address: str | None) -> None:
    if address is None:
        return
    found = _ADDRESS.fullmatch(address) if isinstance(address, str) else None
    if not (found and 0 < int(found["port"]) < 2**16):
        fix = "Give a Dask scheduler's address as text, such as tcp://127.0.0.1:8786."
        raise YeeflowError("invalid-argument", f"cluster is {address!r:.80}.", fix, path="cluster")
    for package in ("prefect_dask", "distributed"):
        if importlib.util.find_spec(package) is None:
            message = f"A cluster needs the package {package}, which is not installed."
            raise YeeflowError("cluster-extra-missing", message, path="cluster")
