"""Finds or makes the SQLite file of the run history, without importing Prefect."""

import contextlib
import importlib.resources
import importlib.util
import os
import sqlite3
from pathlib import Path

from filelock import FileLock

from yeeflow.results.user_folder import user_folder

DATABASE = "prefect.db"


def wanted_home() -> Path:
    return Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser()


def ready_home() -> Path:
    """The user's Prefect home, unless its database belongs to another version of Prefect.

    A newer database cannot be opened, and migrating an older one would lock its Prefect out.
    """
    home = wanted_home()
    with contextlib.suppress(OSError, sqlite3.Error):
        if _create(home) or is_current(home):
            return home
    home = user_folder("prefect")
    _create(home)
    return home


def is_current(home: Path) -> bool:
    """Whether the database has had the last migration of the installed Prefect, and no later."""
    with contextlib.closing(sqlite3.connect(home / DATABASE, timeout=30)) as database:
        revisions = database.execute("SELECT version_num FROM alembic_version").fetchall()
    return any(f"_{revision}_" in _last_migration().name for (revision,) in revisions)


def setup_lock(home: Path) -> FileLock:
    return FileLock(home / "yeeflow-setup.lock")


def _last_migration() -> Path:
    package = importlib.util.find_spec("prefect")
    assert package and package.origin
    folder = Path(package.origin).parent / "server/database/_migrations/versions/sqlite"
    return max(folder.glob("20*.py"))


def _create(home: Path) -> bool:
    """Make the database if there is none. Prefect's own migrations would take seconds."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with setup_lock(home):
        if (home / DATABASE).exists():
            return False
        tables = importlib.resources.files(__package__) / "prefect_tables.sql"
        draft = home / f"{DATABASE}.new"
        draft.unlink(missing_ok=True)
        with contextlib.closing(sqlite3.connect(draft)) as database:
            database.executescript(tables.read_text(encoding="utf-8"))
            database.execute("PRAGMA journal_mode = WAL")
        draft.replace(home / DATABASE)
    return True
