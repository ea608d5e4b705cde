import contextlib
import sqlite3

import pytest

from tests.flows.prefect_tables import migrated_database, statements
from yeeflow.flows.engine.database import is_current, ready_home
from yeeflow.results.user_folder import user_folder


def clauses(path):
    """Prefect's migrations list a table's constraints in no fixed order."""
    return sorted(sorted(each.removesuffix(" );").split(", ")) for each in statements(path))


def test_our_new_database_is_the_one_that_prefect_would_make(tmp_path, monkeypatch):
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "ours"))
    assert ready_home() == tmp_path / "ours"
    assert clauses(tmp_path / "ours/prefect.db") == clauses(migrated_database(tmp_path))
    assert is_current(tmp_path)


@pytest.mark.parametrize("revision", ["27d8f4e1a6c9", "from-the-future", None])
def test_the_database_of_another_prefect_is_left_alone(tmp_path, monkeypatch, revision):
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path))
    database = tmp_path / "prefect.db"
    if revision is None:
        database.write_text("damaged " * 100)
    else:
        with contextlib.closing(sqlite3.connect(database)) as db:
            db.execute("CREATE TABLE alembic_version AS SELECT ? AS version_num", (revision,))
    before = database.read_bytes()
    assert ready_home() == user_folder("prefect")
    assert database.read_bytes() == before
