"""Describes an S-matrix, checks its physics and writes its files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from yeeflow.photonics.ports.advice import port_issues
from yeeflow.photonics.ports.folder import TOUCHSTONE_STEM
from yeeflow.photonics.ports.matrix_file import write_matrix
from yeeflow.photonics.ports.network import Network, decibels
from yeeflow.photonics.touchstone import check_network, write_touchstone
from yeeflow.results.result import Result
from yeeflow.schemas.arrays import Complexes
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.issues import Issue

TOLERANCE = 0.01  # in |S|: what windows, absorbing layers and the stop rule may leave
MAX_ENTRIES = 16


def write_smatrix(
    network: Network, runs: Sequence[Path], run_issues: Sequence[Issue], folder: Path
) -> dict[str, Any]:
    """The answer of run_smatrix."""
    results = [Result(run) for run in runs]
    s = network.matrix(results)
    names, freqs_hz = network.names, network.layout.freqs_hz
    physics = check_network(freqs_hz, s, tolerance=TOLERANCE, port_names=names)
    note = "Power waves of the modes in the port names, from one mesh and with no error bar."
    path = write_touchstone(folder / TOUCHSTONE_STEM, freqs_hz, s, names, note, TOLERANCE)
    first_of_each = {found.id: found for found in reversed(run_issues) if found.severity != "info"}
    issues = [*network.layout.issues, *port_issues(network), *first_of_each.values()]
    driven = [name for name, known in zip(names, network.known, strict=True) if known]
    middle = len(freqs_hz) // 2
    return {
        "touchstone_path": str(path),
        "ports": names,
        "driven": driven,
        "runs": [run.name for run in runs],
        "wavelength_um": C0 / freqs_hz[middle] / UM,
        "entries": _entries(names, s, middle),
        "physically_admissible": physics.physically_admissible,
        "failed_laws": physics.failed_laws,
        "worst_values": {law.name: law.worst_value for law in physics.laws},
        "issues": [found.model_dump(mode="json") for found in issues],
        "files": [str(path), str(write_matrix(folder, freqs_hz, names, s))],
        "interpretation": _interpretation(network, results, physics.failed_laws),
    }


def _entries(names: list[str], s: Complexes, middle: int) -> list[dict[str, Any]]:
    """The strongest, by driven port."""
    peaks, levels = np.abs(s).max(axis=0).T, decibels(s)
    strongest = np.argsort(-peaks, axis=None, kind="stable")[:MAX_ENTRIES]
    return [
        {
            "port_out": names[i],
            "port_in": names[j],
            "power": float(f"{abs(s[middle, i, j]) ** 2:.6g}"),
            "db": round(levels[middle, i, j], 4),
            "phase_rad": round(float(np.angle(s[middle, i, j])), 4),
            "db_range": [round(levels[:, i, j].min(), 4), round(levels[:, i, j].max(), 4)],
        }
        for j, i in (divmod(int(flat), len(names)) for flat in np.sort(strongest))
        if peaks[j, i] > 0
    ]


def _interpretation(network: Network, results: list[Result], failed_laws: list[str]) -> str:
    words = [
        "These values come from one mesh, with no error bar: run_convergence with an s_parameter "
        "metric gives that. Phases follow exp(-iωt) here, and exp(+jωt) in the Touchstone file."
    ]
    if not all(result.manifest["run"].get("rang_down") for result in results):
        words.insert(0, "A run ended before its light had left: lengthen it before you use these.")
    if not network.known.all():
        words.append(
            "The columns of ports that were not driven are unknown; that file has 0 there."
        )
    if failed_laws:
        words.append(
            f"The matrix breaks {', '.join(failed_laws)} by more than {TOLERANCE}, which the true "
            "device cannot: lengthen the run, give the ports more room, and read the issues."
        )
    return " ".join(words)
