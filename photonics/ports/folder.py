"""The folder of an S-matrix: its Touchstone file, smatrix.json, and each run under runs/."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic_core import to_json

from yeeflow.photonics.layout import Layout
from yeeflow.results.folder import claim_folder
from yeeflow.results.manifest import unreadable
from yeeflow.results.user_folder import publish_text
from yeeflow.schemas.arrays import Complexes
from yeeflow.schemas.canonical import digest, text_digest

if TYPE_CHECKING:
    import xarray as xr

RUNS_FOLDER = "runs"
MATRIX_FILE = "smatrix.json"
TOUCHSTONE_STEM = "smatrix"
SUBJECT_FILE = "subject.json"


def check_folder(folder: Path, layout: Layout, ports: Sequence[str] | None) -> None:
    """Refuse all but an empty folder, or one in which the same S-matrix was begun."""
    path = folder / RUNS_FOLDER / SUBJECT_FILE
    if not (path.is_file() and path.read_bytes() == _subject(layout, ports).encode()):
        claim_folder(folder)


def claim_smatrix(folder: Path, layout: Layout, ports: Sequence[str] | None) -> None:
    check_folder(folder, layout, ports)
    publish_text(folder / RUNS_FOLDER / SUBJECT_FILE, _subject(layout, ports))


def write_matrix(folder: Path, freqs_hz: Sequence[float], names: list[str], s: Complexes) -> Path:
    document = {
        "convention": "exp(-iwt); s[frequency][out][in]; null where not simulated",
        "ports": names,
        "freqs_hz": freqs_hz,
        "s_real": s.real.tolist(),
        "s_imag": (s.imag + 0 * s.real).tolist(),
    }
    publish_text(folder / MATRIX_FILE, to_json(document, inf_nan_mode="null").decode() + "\n")
    return folder / MATRIX_FILE


def read_matrix(folder: Path) -> "xr.DataArray":
    import xarray as xr

    try:
        document = json.loads((folder / MATRIX_FILE).read_bytes())
        s = np.array(document["s_real"], float) + 1j * np.array(document["s_imag"], float)
        names = document["ports"]
        return xr.DataArray(
            s, [("f", document["freqs_hz"]), ("port_out", names), ("port_in", names)]
        )
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise unreadable(folder, f"{MATRIX_FILE}: {str(error)[:200]}") from None


def _subject(layout: Layout, ports: Sequence[str] | None) -> str:
    setting = repr((layout.ports, layout.port_symmetries, layout.freqs_hz, layout.pulse))
    subject = {
        "input_sha256": digest(layout.simulation),
        "ports_sha256": text_digest(setting),
        "driven": sorted(ports or ()),
    }
    return json.dumps(subject, indent=2) + "\n"
