"""The memory and the disk that this machine has for solves, and the errors for their lack."""

import contextlib
import errno
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

from yeeflow.results.user_folder import user_folder
from yeeflow.schemas.issues import YeeflowError

NEARLY_FULL_BYTES = 2**18  # too little for a small result, or for a few rows of the run history
_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def check_room(folder: Path, memory_bytes: int, output_bytes: int) -> None:
    if memory_bytes > (limit := machine_memory_bytes()):
        message = f"The solve needs {_gb(memory_bytes)} of memory; this machine has {_gb(limit)}."
        raise YeeflowError("insufficient-memory", message)
    if output_bytes > (free := free_disk_bytes(folder)):
        message = f"The result takes {_gb(output_bytes)}; {folder} has {_gb(free)} free."
        raise YeeflowError("insufficient-disk", message, path="output_dir")


def machine_memory_bytes() -> int:
    """All that solves may use, not what is free now: a solve may wait for others to end."""
    limits = [int(psutil.virtual_memory().total), *_group_limits()]
    with contextlib.suppress(ValueError, OverflowError):
        limits.append(int(float(os.environ.get("YEEFLOW_MEMORY_GB", "")) * 1e9))
    return min(limit for limit in limits if limit > 0)


def free_disk_bytes(folder: Path) -> int:
    """The folder need not exist yet."""
    for path in (folder, *folder.parents):
        with contextlib.suppress(OSError):
            return shutil.disk_usage(path).free
    return sys.maxsize


def full_disk(error: BaseException | None, *folders: Path) -> YeeflowError | None:
    """The coded error, if a write failed for lack of space, or one of the folders has none.

    HDF5 and SQLite report a full disk in their own words, so we look at the disks too.
    """
    full = [folder for folder in folders if free_disk_bytes(folder) < NEARLY_FULL_BYTES]
    if isinstance(error, OSError) and error.errno in _NO_SPACE:
        full.append(Path(error.filename).parent if error.filename else folders[0])
    if not full:
        return None
    fix = "Free some space there and make the same call again. Finished solves are kept."
    return YeeflowError("insufficient-disk", f"There is no space left for {full[0]}.", fix)


def coded_failure(error: BaseException, folder: Path) -> YeeflowError:
    """Any error of a run in this folder as a coded one."""
    no_space = None if isinstance(error, YeeflowError) else full_disk(error, folder, user_folder())
    return no_space or YeeflowError.wrap(error)


@contextlib.contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """A write of this block that finds the disk full raises `insufficient-disk`."""
    try:
        yield
    except (OSError, RuntimeError) as error:
        if no_space := full_disk(error, folder):
            raise no_space from None
        raise


def _group_limits() -> Iterator[int]:
    """What a container, systemd or a batch system allows us, in Linux's cgroups 1 and 2."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.is_file() else ():
        _, controllers, group = line.split(":", 2)
        name = {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controllers)
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents) if name else ():
            with contextlib.suppress(OSError, ValueError):  # out of our sight, or "max"
                yield int((_GROUPS / controllers / level / str(name)).read_text())


def _gb(size: int) -> str:
    return f"{size / 1e9:.3g} GB"
