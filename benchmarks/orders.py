"""Prints the errors and observed orders of subpixel smoothing, against exact answers.

Run from the repository's root: python -m benchmarks.orders [slabs] [disk] [radii] [sphere]
"""

import sys

import numpy as np

from tests.raster import ladders


def show(name: str, meshes_um: list[float], errors: list[float]) -> None:
    rungs = "  ".join(f"{1e3 * h:.0f} nm {e:+.2e}" for h, e in zip(meshes_um, errors, strict=True))
    print(f"{name:24} order {ladders.order(meshes_um, errors):.2f}   {rungs}", flush=True)


def slabs() -> None:
    meshes = ladders.meshes(0.02, 4)
    for name in ladders.SLABS:
        for polarisation in "sp":
            errors = [ladders.slab_error(name, polarisation, h) for h in meshes]
            show(f"{name} slab, {polarisation}", meshes, errors)


def disk() -> None:
    meshes = ladders.meshes(0.04, 5)
    for method in ("tensor_full", "contour"):
        show(f"disk, {method}", meshes, [ladders.disk_error(h, method) for h in meshes])


def radii() -> None:
    for method in (None, "contour", "contour_diag", "tensor_full"):
        errors = ladders.disk_errors_over_radii(0.04, method)
        print(f"ten disks, {method}: mean {np.mean(errors):+.2e}, scatter {np.std(errors):.2e}")


def sphere() -> None:
    meshes = ladders.meshes(0.06, 5)
    show("sphere, tensor_full", meshes, [ladders.sphere_error(h) for h in meshes])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (slabs, disk, radii, sphere)}
    for name in sys.argv[1:] or parts:
        parts[name]()
