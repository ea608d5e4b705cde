"""What is wrong with a result, or with the set-up that gave it."""

import math
from collections.abc import Iterator

import numpy as np

from yeeflow.results.bin_layout import first_amplitude
from yeeflow.results.manifest import MonitorEntry
from yeeflow.results.result import Result
from yeeflow.results.scene_file import NOT_FOR_SCENES
from yeeflow.schemas.checks.advisories import advisory_issues, truncation_issues
from yeeflow.schemas.issues import Issue, YeeflowError, abridged, issue

SAMPLED_VALUES = 1_000_000
MOST_OF_LAUNCHED = 1.001
MOST_PER_AMPLITUDE_SQUARED = 1.5  # the wire format's stand-in, for folders with no launched power


def result_issues(result: Result, data_checks: bool = True) -> list[Issue]:
    issues = list(_run_issues(result))
    for i, entry in enumerate(result.entries.values() if data_checks else ()):
        place = {"path": f"monitors[{i}]", "monitor": entry.name}
        issues += [found.model_copy(update=place) for found in _data_issues(result, entry)]
    sim = result.stored_spec.sim
    setup = advisory_issues(sim) + truncation_issues(sim) if sim else []
    skipped = NOT_FOR_SCENES if result.laid_out else ()
    return abridged(issues) + [found for found in setup if found.id not in skipped]


def _run_issues(result: Result) -> Iterator[Issue]:
    run, reason = result.manifest["run"], result.contents.run.abort_reason
    if result.contents.run.aborted:
        message = f"The run was aborted ({reason}), so its data are not to be trusted."
        detail = {"abort_reason": reason}
        yield issue(
            "run-aborted", f"{message} {run.get('abort_detail') or ''}".strip(), detail=detail
        )
    elif _was_cut_off(result):
        yield issue(
            "step-cap-reached",
            f"The run reached its cap of {run.get('n_steps')} steps before the fields rang down, "
            "so its spectra have ripples and its resonances are too broad.",
            "Raise numerics.run_time and run again." if result.laid_out else None,
            detail={key: run[key] for key in ("field_decay", "dft_hold") if key in run} or None,
        )


def _was_cut_off(result: Result) -> bool:
    run, sim = result.manifest["run"], result.stored_spec.sim
    if run.get("stop_reason") != "step_cap" or run.get("shut_off"):
        return False
    if "rang_down" in run:
        return not run["rang_down"] and any(entry.spectral for entry in result.entries.values())
    return bool(sim and sim.run.shutoff and sim.run.dft_shutoff)


def _data_issues(result: Result, entry: MonitorEntry) -> Iterator[Issue]:
    variables = entry.components or ("flux",)
    selection = _strides([entry.shape[0], *entry.shape[2:5]], SAMPLED_VALUES // len(variables))
    try:
        values = np.stack([result.read(entry.name, name, selection) for name in variables])
        finite = np.isfinite(values)
        if not finite.all():
            fraction = float(finite.mean())
            message = f"Only {fraction:.2%} of the values of {entry.name} are finite."
            yield issue("non-finite", message, detail={"finite_fraction": fraction})
        elif not values.any():
            yield issue("all-zero", f"{entry.name} recorded nothing but zeros.")
        elif entry.type == "flux":
            yield from _excess_flux(result, entry)
    except YeeflowError as error:
        yield issue("read-error", error.issue.message)


def _strides(shape: list[int], most: int) -> tuple[slice, ...]:
    strides = [1] * len(shape)
    while math.prod(counts := [-(-n // s) for n, s in zip(shape, strides, strict=True)]) > most:
        strides[counts.index(max(counts))] *= 2
    # Counting back from the last sample keeps the end of a run, where divergence shows.
    return tuple(slice((n - 1) % s, None, s) for n, s in zip(shape, strides, strict=True))


def _excess_flux(result: Result, entry: MonitorEntry) -> Iterator[Issue]:
    watts = np.abs(result.read(entry.name, "flux"))
    if result.is_hdf5 or "rang_down" in result.manifest["run"]:  # our solver wrote it
        launched = result.read_optional(entry.name, "launched")
        if launched is None:
            return
        limit, measure = MOST_OF_LAUNCHED, "the launched power"
        ratios = np.divide(watts, launched, out=np.zeros_like(watts), where=launched > 0)
    else:
        sim = result.stored_spec.sim
        limit, measure = MOST_PER_AMPLITUDE_SQUARED, "the first source's amplitude squared"
        amplitude = first_amplitude(sim) if sim else 1.0
        ratios = watts / amplitude / amplitude
    if (worst := float(ratios.max())) > limit:
        freq_hz = entry.freqs_hz[ratios.argmax()]
        message = f"The flux of {entry.name} is {worst:.5g} times {measure} at {freq_hz:.6g} Hz."
        yield issue("flux-above-unity", message, detail={"abs_max": worst, "freq_hz": freq_hz})
