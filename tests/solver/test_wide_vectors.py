"""The CPU kernel with the 16 lanes of AVX-512, which LLVM compiles for any processor."""

import subprocess
import sys
from pathlib import Path

# The kernels read the width as they are imported, so it takes a process of its own.
SCRIPT = """
from yeeflow.schemas import machine, rows

machine.simd_width = lambda: 16
rows.PIECE_CELLS = 30

import numpy as np

from tests.solver.test_kernel import assert_matches_oracle, random_job
from yeeflow.solver.backends import Cpu

assert Cpu.width == 16
rng = np.random.default_rng(0)
for faces, sizes, components in [
    (["pml", "periodic", "pml"], [9, 3, 43], range(6)),
    (["periodic", "pec", "mirror+"], [2, 5, 48], range(6)),
    (["mirror+", "absorber", "periodic"], [8, 9, 33], range(6)),
    (["pml", "periodic", "periodic"], [9, 93, 1], [0, 1, 5]),
]:
    assert_matches_oracle(random_job(rng, faces, sizes, components, graded=0), "cpu", rng)
"""


def test_sixteen_lanes_match_the_oracle():
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=Path(__file__).parents[2], check=True)
