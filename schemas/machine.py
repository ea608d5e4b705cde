"""How much of this machine a solve may use."""

import os
from functools import cache
from pathlib import Path

import psutil
from numpy._core._multiarray_umath import __cpu_features__

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def simd_width() -> int:
    """Float32 lanes in the vectors that the CPU kernel works on."""
    return 16 if __cpu_features__.get("AVX512F") else 8


def solver_threads() -> int:
    """`YEEFLOW_THREADS`, or the cores that are really ours: more threads would only spin."""
    asked = os.environ.get("YEEFLOW_THREADS", "")
    return int(asked) if asked.isdigit() and int(asked) > 0 else own_cores()


@cache
def own_cores() -> int:
    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    if _CPU_QUOTA.is_file():
        quota, period = _CPU_QUOTA.read_text().split()
        if quota != "max":
            limits.append(int(quota) // int(period))
    return max(1, min(limits))
