"""Finds and starts Taichi's back ends. A process solves on one device."""

import contextlib
import ctypes
import os
import platform
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import taichi as ti

from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.machine import solver_threads
from yeeflow.solver.kernels import front_end

_SOFTWARE_VULKAN = ("llvmpipe", "swiftshader")


@dataclass(frozen=True)
class Device:
    backend: str
    index: int
    name: str

    @property
    def is_hardware(self) -> bool:
        return _is_hardware(self.name)

    @property
    def provenance(self) -> dict[str, str]:
        vendor = {"cuda": "NVIDIA"}.get(self.backend, self.name.split()[0])
        return {
            "backend": self.backend,
            "device_name": self.name,
            "device_vendor": vendor,
            "device_arch": platform.machine() if self.backend == "cpu" else self.backend,
            "runtime_version": "taichi " + ".".join(map(str, ti.__version__)),
        }


_started: dict[str, Device] = {}


def probe() -> list[dict[str, Any]]:
    """What each back end offers here."""
    found = []
    for backend in ("cpu", "cuda", "vulkan"):
        names = _names(backend)
        name = max(names, key=_is_hardware, default=None)
        real = backend != "cpu" and name is not None and _is_hardware(name)
        found.append(
            {"selector": backend, "available": bool(names), "name": name, "real_gpu": real}
        )
    return found


def start(selector: str) -> Device:
    """Start Taichi on a device, unless it runs there already."""
    if selector not in _started:
        device = _choose(selector)
        if device not in _started.values():
            _started.clear()
            _initialise(device)
        _started[selector] = device
    return _started[selector]


def _choose(selector: str) -> Device:
    kind, _, number = selector.partition(":")
    if kind not in ("cpu", "cuda", "vulkan", "gpu", "auto") or (number and kind != "gpu"):
        raise YeeflowError(
            "invalid-argument",
            f"{selector!r} is not a device.",
            "Use cpu, cuda, vulkan, gpu, gpu:N or auto.",
        )
    # A solve runs on one card: of a list, the first.
    index = int(number.split(",")[0]) if re.fullmatch(r"\d+(,\d+)*", number) else 0
    choices = {"gpu": ["cuda", "vulkan"], "auto": ["cuda", "vulkan", "cpu"]}.get(kind, [kind])
    if index:  # CUDA reads this once, when it is first asked anything
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        cards = visible.split(",")[index : index + 1] if visible is not None else [str(index)]
        os.environ["CUDA_VISIBLE_DEVICES"] = "".join(cards)
    for backend in choices:
        found = [Device(backend, n, name) for n, name in enumerate(_names(backend))]
        usable = [d for d in found if d.is_hardware] or (found if backend == kind else [])
        if usable := usable[index if backend == "vulkan" else 0 :]:
            return usable[0]
    raise YeeflowError(
        "solver-not-found",
        f"This machine has no working {selector} device.",
        "Use the device cpu, or install the driver. `capabilities` lists what works here.",
    )


def _is_hardware(name: str) -> bool:
    return not any(word in name.lower() for word in _SOFTWARE_VULKAN)


@cache
def _names(backend: str) -> list[str]:
    if backend == "cpu":
        info = Path("/proc/cpuinfo")
        model = re.search(r"model name\s*: (.+)", info.read_text()) if info.is_file() else None
        return [model[1] if model else platform.processor() or platform.machine()]
    if not ti.lang.misc.is_arch_supported(getattr(ti, backend)):
        return []
    if backend == "cuda":
        return _cuda_names()
    return _vulkan_names()


def _cuda_names() -> list[str]:
    driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    count, name = ctypes.c_int(0), ctypes.create_string_buffer(256)
    driver.cuInit(0)
    driver.cuDeviceGetCount(ctypes.byref(count))
    return [
        name.value.decode()
        for index in range(count.value)
        if driver.cuDeviceGetName(name, len(name), index) == 0
    ]


def _vulkan_names() -> list[str]:
    """Taichi does not tell which Vulkan devices there are, so ask the loader."""
    loader = ctypes.CDLL("vulkan-1.dll" if sys.platform == "win32" else "libvulkan.so.1")
    request, instance = (ctypes.c_uint32 * 16)(1), ctypes.c_void_p()  # an empty instance request
    if loader.vkCreateInstance(request, None, ctypes.byref(instance)):
        return []
    count, handles = ctypes.c_uint32(16), (ctypes.c_void_p * 16)()
    loader.vkEnumeratePhysicalDevices(instance, ctypes.byref(count), handles)
    names, properties = [], ctypes.create_string_buffer(1024)
    for handle in handles[: count.value]:
        loader.vkGetPhysicalDeviceProperties(ctypes.c_void_p(handle), properties)
        names.append(properties.raw[20:].split(b"\0")[0].decode())  # after five 32-bit fields
    loader.vkDestroyInstance(instance, None)
    return names


def _initialise(device: Device) -> None:
    options: dict[str, Any] = {"enable_fallback": False, "log_level": ti.ERROR}
    if device.backend == "cpu":
        options |= {
            "cpu_max_num_threads": solver_threads(),
            "real_matrix_scalarize": False,  # keeps vectors as SIMD registers
            "make_cpu_multithreading_loop": False,  # these two hand out strips one at a time
            "cpu_block_dim_adaptive": False,
            # Without its cache, Taichi cannot tell apart kernels that differ only in a real_func.
            "offline_cache": True,
            "fast_math": False,  # it would add fields up before taking their differences
        }
    if device.backend == "vulkan":
        os.environ["TI_VISIBLE_DEVICE"] = str(device.index)
    front_end.mend()
    with contextlib.redirect_stdout(sys.stderr), _flushing_denormals():
        ti.init(getattr(ti, device.backend), **options)


@contextlib.contextmanager
def _flushing_denormals() -> Iterator[None]:
    """Threads started within inherit a mode that treats denormals as zero.

    Denormals fill the grid ahead of a pulse, and x86 processors are slow on them.
    """
    if sys.platform != "linux" or platform.machine() != "x86_64":
        yield
        return
    libm, saved = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(saved)
    flushing = (ctypes.c_uint32 * 8)(*saved)
    flushing[7] |= 0x8040  # the flush-to-zero and denormals-are-zero bits of MXCSR
    libm.fesetenv(flushing)
    try:
        yield
    finally:
        libm.fesetenv(saved)
