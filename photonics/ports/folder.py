"""The folder of an S-matrix: its Touchstone file, smatrix.json, and each run under runs/."""

import json
from collections.abc import Sequence
from pathlib import Path

from yeeflow.photonics.layout import Layout
from yeeflow.results.folder import claim_folder, visible_names
from yeeflow.results.user_folder import publish_text
from yeeflow.schemas.canonical import digest, text_digest

RUNS_FOLDER = "runs"
TOUCHSTONE_STEM = "smatrix"
SUBJECT_FILE = "subject.json"


def check_folder(folder: Path, layout: Layout, ports: Sequence[str] | None) -> None:
    """Refuse all but an empty folder, or one in which the same S-matrix was begun."""
    path = folder / RUNS_FOLDER / SUBJECT_FILE
    begun = path.is_file() and path.read_bytes() == _subject(layout, ports).encode()
    hardly_begun = path.parent.is_dir() and not visible_names(path.parent)
    if not (begun or (hardly_begun and visible_names(folder) == {RUNS_FOLDER})):
        claim_folder(folder)


def claim_smatrix(folder: Path, layout: Layout, ports: Sequence[str] | None) -> None:
    check_folder(folder, layout, ports)
    publish_text(folder / RUNS_FOLDER / SUBJECT_FILE, _subject(layout, ports))


def _subject(layout: Layout, ports: Sequence[str] | None) -> str:
    setting = repr((layout.ports, layout.port_symmetries, layout.freqs_hz, layout.pulse))
    subject = {
        "input_sha256": digest(layout.simulation),
        "ports_sha256": text_digest(setting),
        "driven": sorted(ports or ()),
    }
    return json.dumps(subject, indent=2) + "\n"
