"""Runs scenes of the public `photonhub` package, in an environment of its own, on yeeflow-solver.

python -m benchmarks.drop_in
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from benchmarks.install.environments import install

CLIENT = "photonhub==0.1.6"


def main() -> int:
    solver = shutil.which("yeeflow-solver", path=sysconfig.get_path("scripts"))
    assert solver, "Run this with the Python that has yeeflow."
    # Without the user's PHOTONHUB_ settings, the client has no account to reach a service with.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PHOTONHUB_")}
    with tempfile.TemporaryDirectory() as scratch:
        python = install(sys.executable, "uv", CLIENT, Path(scratch, "env"))
        command = [python, "-I", Path(__file__).with_name("scenes.py")]
        environment["PHOTONHUB_SOLVER"] = solver
        return subprocess.run(command, cwd=scratch, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())
