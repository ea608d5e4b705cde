"""What an installation holds. `python -m benchmarks.install` makes real ones and uses them."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from yeeflow.cli import main

REPOSITORY = Path(__file__).parents[2]
PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))
FOLDERS = PROJECT["tool"]["setuptools"]["package-dir"]  # by the package that each becomes


def files_in(folder):
    paths = [path for path in folder.rglob("*") if "__pycache__" not in path.parts]
    return {path.relative_to(folder).as_posix() for path in paths if path.is_file()}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The source as git gives it: without the links of an editable install."""
    clone = tmp_path_factory.mktemp("clone")

    def not_in_git(folder, names):
        return [name for name in names if name == "__pycache__" or Path(folder, name).is_symlink()]

    for folder in FOLDERS.values():
        shutil.copytree(REPOSITORY / folder, clone / folder, ignore=not_in_git)
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / name, clone)
    return clone


def build(kind, source, folder):
    code = f"from setuptools.build_meta import build_{kind} as build; build({str(folder)!r})"
    subprocess.run([sys.executable, "-c", code], cwd=source, check=True)
    return next(folder.iterdir())


def test_the_wheel_made_from_the_sdist_holds_every_file_under_a_portable_name(clone, tmp_path):
    expected = {
        f"{package.replace('.', '/')}/{name}"
        for package, folder in FOLDERS.items()
        for name in files_in(clone / folder)
    }
    assert {"yeeflow/examples/splitter.gds", "yeeflow/mcp_server/IMPORT_SKILL.md"} < expected
    shutil.unpack_archive(build("sdist", clone, tmp_path / "sdist"), tmp_path, filter="data")
    wheel = build("wheel", next(tmp_path.glob("yeeflow-*")), tmp_path / "wheel")
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert names == expected
    assert len({name.lower() for name in names}) == len(names)
    refused_by_windows = re.compile(r"[^\w./-]|/(con|prn|aux|nul|com\d|lpt\d)\b", re.IGNORECASE)
    assert not list(filter(refused_by_windows.search, names))


def test_python_in_a_clone_finds_the_layers_whatever_is_installed(clone):
    code = "import yeeflow.solver; print(yeeflow.solver.__file__)"
    found = subprocess.check_output([sys.executable, "-B", "-S", "-c", code], cwd=clone, text=True)
    assert Path(found.strip()).samefile(clone / "solver/__init__.py")


def test_the_examples_are_copied_but_never_over_a_users_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("examples").mkdir()
    Path("examples/slab.json").write_text("mine")
    assert main(["examples", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["kept"] == [str(Path("examples/slab.json"))]
    assert files_in(Path("examples")) == files_in(REPOSITORY / "examples")
    assert Path("examples/slab.json").read_text() == "mine"
    assert main(["examples", "examples/slab.json"]) == 1
    assert "invalid-argument" in capsys.readouterr().err
