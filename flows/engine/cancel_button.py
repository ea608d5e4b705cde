"""Prefect's interface offers Cancel only on the runs of a deployment, so long runs get one.

Its API cannot give a deployment to a run that has begun, and making one first would delay all runs.
"""

import contextlib
import os
import sqlite3
from uuid import UUID

from yeeflow.flows.engine.database import DATABASE, wanted_home
from yeeflow.schemas.cluster import PRIVATE_SERVER_VARIABLE

DESCRIPTION = "Lets you cancel yeeflow's runs here. To start or retry one, call yeeflow."
_ADD = """INSERT OR IGNORE INTO deployment (name, flow_id, description, paused)
    SELECT 'yeeflow engine', flow_id, :description, 1 FROM flow_run WHERE id = :run"""
_JOIN = """UPDATE flow_run SET deployment_id = (
    SELECT id FROM deployment WHERE name = 'yeeflow engine' AND flow_id = flow_run.flow_id
    ) WHERE id = :run"""


def offer_cancel(flow_run_id: UUID) -> None:
    """Only in the engine's own history. If that is busy or full, a later call tries again."""
    if PRIVATE_SERVER_VARIABLE not in os.environ:
        return
    with contextlib.suppress(sqlite3.OperationalError):
        database = sqlite3.connect(wanted_home() / DATABASE, timeout=0.1)
        with contextlib.closing(database), database:
            for statement in (_ADD, _JOIN):
                database.execute(statement, {"run": str(flow_run_id), "description": DESCRIPTION})
