"""Refuses a solve that this machine has no room for, before it starts."""

import shutil
from pathlib import Path

import psutil

from yeeflow.schemas.issues import YeeflowError

_MEMORY_QUOTA = Path("/sys/fs/cgroup/memory.max")


def check_room(folder: Path, memory_bytes: int, output_bytes: int) -> None:
    if memory_bytes > (limit := machine_memory_bytes()):
        message = f"The solve needs {_gb(memory_bytes)} of memory; this machine has {_gb(limit)}."
        raise YeeflowError("insufficient-memory", message)
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if output_bytes > (free := shutil.disk_usage(nearest).free):
        message = f"The result takes {_gb(output_bytes)}; {nearest} has {_gb(free)} free."
        raise YeeflowError("insufficient-disk", message, path="output_dir")


def machine_memory_bytes() -> int:
    """All of it, not what is free now: the solve may be queued behind one that will end."""
    total = int(psutil.virtual_memory().total)
    quota = _MEMORY_QUOTA.read_text().strip() if _MEMORY_QUOTA.is_file() else "max"
    return total if quota == "max" else min(total, int(quota))


def _gb(size: int) -> str:
    return f"{size / 1e9:.3g} GB"
