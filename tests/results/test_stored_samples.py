"""Folders that earlier releases wrote. Add a sample for each new format; never rewrite one."""

from pathlib import Path

import numpy as np
import pytest

from yeeflow.results.result import open_result
from yeeflow.results.summary import summarise
from yeeflow.schemas.constants import C0, ETA0

SAMPLES = sorted(path for path in (Path(__file__).parent / "samples").iterdir() if path.is_dir())


@pytest.mark.parametrize("folder", SAMPLES, ids=lambda folder: folder.name)
def test_a_stored_result_opens_and_means_the_same(folder):
    """A 2 V/m plane wave on a 0.25 µm slab of index 2, on a 20 nm mesh."""
    result = open_result(folder)
    summary = summarise(result)
    assert (summary.geometry_status, summary.issues) == ("matched", [])
    flux = result["T"].flux
    airy = 1 / (1 + 0.75**2 * np.sin(2 * np.pi * flux.f / C0 * 2 * 0.25e-6) ** 2)
    # The mesh's own error is under 1%; a wrong convention is a factor of 2 or more.
    np.testing.assert_allclose(flux / result["T"].launched, airy, rtol=0.01)
    np.testing.assert_allclose(flux, airy * 2**2 / (2 * ETA0) * 0.02e-6**2, rtol=0.01)
    line = result["line"]
    np.testing.assert_allclose(abs(line.Ex) ** 2, 2**2 * airy.sel(f=2e14).item(), rtol=0.01)
    np.testing.assert_allclose(line.Hy.z.values - line.Ex.z.values, 0.01)
    assert result["probe"].Ex.t[0] == 25 * result.manifest["run"]["dt_s"]
    assert result["last"].Ex.shape == (1, 200, 1, 1)
