"""How much of this machine a solve may use."""

import os
import timeit
from functools import cache
from pathlib import Path

import numpy as np
import psutil

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_FITTED_LOOPS_S2 = 1.7e-09  # the product of the two times of `core_speed` on an AMD Zen 3


def simd_width() -> int:
    """Float32 lanes in the vectors that the CPU kernel works on."""
    return 16 if {"AVX512F", "AVX512_SKX", "X86_V4"} & _simd_extensions() else 8


def solver_threads() -> int:
    """`YEEFLOW_THREADS`, or the cores that are really ours: more threads would only spin."""
    asked = os.environ.get("YEEFLOW_THREADS", "")
    return int(asked) if asked.isdigit() and int(asked) > 0 else own_cores()


@cache
def core_speed() -> float:
    """One core's speed over that of the core which the cost model was fitted on.

    Two NumPy loops of about a millisecond gauge its SIMD throughput and its clock.
    """
    lanes, chain = np.ones((3, 16_384), np.float32), np.ones(16_384)
    streaming_s = min(timeit.repeat(lambda: np.add(*lanes), number=8, repeat=25))
    serial_s = min(timeit.repeat(lambda: np.add.accumulate(chain), number=1, repeat=25))
    return float(np.sqrt(_FITTED_LOOPS_S2 / (streaming_s * serial_s)))


@cache
def _simd_extensions() -> set[str]:
    extensions = np.show_config("dicts")["SIMD Extensions"]
    return {*extensions.get("baseline", []), *extensions.get("found", [])}


@cache
def own_processors() -> set[int]:
    """The numbers of the logical processors that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


@cache
def own_cores() -> int:
    limits = [psutil.cpu_count(logical=False) or len(own_processors()), len(own_processors())]
    if _CPU_QUOTA.is_file():
        quota, period = _CPU_QUOTA.read_text().split()
        if quota != "max":
            limits.append(int(quota) // int(period))
    return max(1, min(limits))
