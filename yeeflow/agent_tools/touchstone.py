"""Tools that check S-parameters against physical laws."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from yeeflow.photonics.touchstone import PhysicsReport, check_file
from yeeflow.photonics.touchstone.self_test import SelfTest, run_self_test


def check_touchstone(
    path: Annotated[str | Path, Field(description="A Touchstone file, .sNp or .ts.")],
    tolerance: Annotated[
        float | None,
        Field(ge=0, lt=1, description="Error allowed in S. Default: the file's own, or 0.001."),
    ] = None,
) -> PhysicsReport:
    """Test any S-parameter file for passivity, reciprocity, energy conservation, input resistance
    and group delay, with each law's worst value and frequency. A failed law is a result.
    """
    return check_file(path, tolerance)


def self_test() -> SelfTest:
    """Show that each law of check_touchstone rejects a violator and passes good networks."""
    return run_self_test()
