"""Installs the last commit in every way that the README names, and uses each installation.

    python -m benchmarks.install python3.11 python3.13

Each one gets a new environment outside the checkout, and the newest versions within our bounds.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.install.environments import install, run

REPOSITORY = Path(__file__).resolve().parents[2]
SOURCES = ("wheel", "git", "sdist")
INSTALLERS = ("uv", "pip")


def build(scratch: Path) -> dict[str, str]:
    """What to give an installer, for each source. The wheel is built from the sdist."""
    clone = scratch / "clone"
    run("git", "clone", "--quiet", REPOSITORY, clone)
    run("uv", "build", "--quiet", "--out-dir", scratch / "dist", clone)
    return {
        "wheel": str(next(scratch.glob("dist/*.whl"))),
        "git": f"git+{clone.as_uri()}",
        "sdist": str(next(scratch.glob("dist/*.tar.gz"))),
    }


def use(python: Path, folder: Path, every_tool: bool) -> None:
    folder.mkdir()
    homes = {name: str(folder / name) for name in ("YEEFLOW_HOME", "PREFECT_HOME")}
    script = Path(__file__).with_name("as_a_user.py")
    options = ["--every-tool"] if every_tool else []
    run(python, "-I", script, *options, cwd=folder, env=os.environ | homes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("interpreters", nargs="+", help="commands or paths")
    parser.add_argument("--sources", nargs="+", choices=SOURCES, default=SOURCES)
    parser.add_argument("--installers", nargs="+", choices=INSTALLERS, default=INSTALLERS)
    args = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as built:
        requirements = build(Path(built))
        ways = itertools.product(args.sources, args.installers, args.interpreters)
        for source, installer, interpreter in ways:
            every_tool = (source, installer) == ("wheel", "uv")
            print(f"{source} with {installer} on {interpreter}: ", end="", flush=True)
            with tempfile.TemporaryDirectory() as scratch:
                try:
                    python = install(
                        interpreter, installer, requirements[source], Path(scratch, "env")
                    )
                    use(python, Path(scratch, "my résumé"), every_tool)
                except subprocess.CalledProcessError as error:
                    failures += 1
                    print(f"FAILED. {error}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
