"""Simulation in, recording out: pack, step, record."""

import os

# Taichi reads these when it is imported or started. TI_ARCH would override the device asked for,
# and the version check would reach the network.
os.environ.pop("TI_ARCH", None)
os.environ.update(TI_SKIP_VERSION_CHECK="ON", ENABLE_TAICHI_HEADER_PRINT="False")
# Idle BLAS threads would spin on the cores that the kernel needs next.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
