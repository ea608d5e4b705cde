"""Every issue code, with its severity, meaning and usual fix."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]


class Code(NamedTuple):
    id: str
    severity: Severity
    category: str
    title: str
    fix: str


# category -> (id, severity, title, fix)
# fmt: off
_CODES: dict[str, list[tuple[str, Severity, str, str]]] = {
    "spec": [
        ("spec-unreadable", "error", "The spec file is missing or is not Unicode text",
         "Check the path, and save the file as UTF-8."),
        ("spec-not-json", "error", "The spec is not one JSON object",
         "Write strict JSON: no comments, trailing commas or repeated keys."),
        ("spec-too-large", "error", "The spec is past a stated limit",
         "Split the job or make it smaller."),
        ("spec-missing-field", "error", "A required key is absent",
         "Add the key; get_schema describes it."),
        ("spec-unknown-field", "error", "A key is not part of the format",
         "Remove the key or correct its spelling; get_schema lists the keys."),
        ("spec-wrong-type", "error", "A value has the wrong JSON type",
         "Write numbers without quotes, and counts without a decimal point."),
        ("spec-invalid-choice", "error", "A value is not one of the choices",
         "Use one of the listed choices."),
        ("spec-constraint", "error", "A value is out of range, or breaks a rule across keys",
         "Change the value so that it meets the rule in the message."),
        ("spec-invalid", "error", "A string has the wrong length or form",
         "Change the string so that it meets the rule in the message."),
        ("construction-warning", "warning", "An axis was raised to 4 cells",
         "Make the axis periodic for a 2D or 1D run, or make it at least 4 cells long."),
        ("mode-source-stale", "error", "The scene changed after a mode source was solved",
         "Solve the mode again, or remove mode_solve to launch the profile as it is."),
        ("modal-port-not-ready", "error", "The mode ports cannot give S-parameters",
         "Drive exactly one port from sources[0], and give all ports the same frequencies."),
    ],
    "runnable": [
        ("no-sources", "error", "There is no source", "Add a source."),
        ("boundary-layers-overlap", "error", "The absorbing layers fill an axis",
         "Enlarge size_um, which includes the layers, or use fewer layers."),
        ("flux-plane-in-boundary", "error", "A flux plane touches the absorbing layers",
         "Move the plane at least one cell into the interior."),
        ("cw-ramp-longer-than-run", "error", "The run ends before a CW source is fully on",
         "Lengthen the run or lower ramp_cycles."),
        ("source-in-boundary", "error", "A dipole lies in the absorbing layers",
         "Move it into the interior, or enlarge the domain."),
    ],
    "device": [
        ("cpu-only-feature", "error", "Never raised: every feature works on every device",
         "Nothing to do."),
    ],
    "engine": [
        ("engine-rejected", "error", "The solver cannot run this spec correctly",
         "Follow the advice in the message."),
        ("engine-error", "warning", "The engine checks failed to run",
         "Report this fault with the spec."),
        ("engine-unavailable", "info", "The engine checks are not available",
         "Reinstall yeeflow."),
        ("source-pinned", "warning", "A dipole lies where its field is held at zero",
         "Move it off the conductor or mirror, or change its polarization."),
        ("pulse-truncated", "warning", "A pulse starts abruptly, so spectra are inexact",
         "Set offset to 5, the default."),
    ],
    "setup-advisory": [
        ("no-monitors", "info", "The run records nothing", "Add a monitor."),
        ("absorbing-band", "warning", "A monitor lies in or on the absorbing layers",
         "Move it into the interior, where fields are physical."),
        ("out-of-band", "warning", "The first source has little power at a monitor frequency",
         "Raise fwidth_hz, move freq0_hz, or drop those frequencies."),
        ("redundant-frequencies", "warning", "Frequencies are closer than the run can resolve",
         "Use fewer frequencies, or lengthen the run if narrow features matter."),
        ("aliasing", "warning", "A probe is sampled too slowly for the sources",
         "Lower interval_steps."),
        ("output-size", "warning", "The output is very large",
         "Record fewer samples, components or frequencies, or set interval_space."),
        ("apodization-window", "warning", "An apodization window reaches past the run",
         "Move the window earlier or lengthen the run."),
        ("advisory-skipped", "info", "The setup advisories failed to run",
         "Check the spec for numbers of an absurd size."),
    ],
    "run": [
        ("run-aborted", "error", "The fields diverged and the run was stopped",
         "Where metal or a periodic structure enters a PML, use an absorber; else lower courant."),
        ("step-cap-reached", "warning", "The run ended before the fields rang down",
         "Raise run_time_s or n_steps and run again."),
        ("run-interrupted", "error", "A process of the run was killed",
         "Make the same call again: finished solves are reused."),
        ("run-cancelled", "error", "The run was cancelled",
         "Make the same call again to carry on."),
        ("out-of-time", "error", "The solve did not end within its time budget",
         "Allow more time, or coarsen the mesh."),
        ("insufficient-memory", "error", "The solve needs more memory than is free",
         "Coarsen the mesh, shrink the domain, use symmetry, or record less."),
        ("insufficient-disk", "error", "The result needs more disk space than is free",
         "Record less, free some space, or choose another output_dir."),
    ],
    "result-advisory": [
        ("read-error", "error", "A monitor's data cannot be read", "Run the simulation again."),
        ("non-finite", "error", "A monitor holds NaN or infinity",
         "Check the run for divergence and the amplitudes for overflow."),
        ("all-zero", "warning", "A monitor holds only zeros",
         "Check that the run is long enough, and that symmetry does not forbid the component."),
        ("flux-above-unity", "warning", "A flux exceeds the power that was launched",
         "Lengthen the run, thicken the absorbing layers and stay within the source's band."),
    ],
    "ports": [
        ("no-guided-mode", "error", "The cross-section does not guide the mode",
         "Put the plane and its window across the guide, or choose a mode that it guides."),
        ("port-invalid", "error", "A port cannot be driven or measured as given",
         "Follow the advice in the message."),
        ("port-symmetry-false", "error", "The device lacks a declared port symmetry",
         "Remove it from port_symmetries, or list every port that it moves."),
        ("port-window-narrow", "warning", "A mode is still strong at the edge of its window",
         "Leave more cladding round the guide, or move the port away from its neighbours."),
        ("port-not-straight", "warning", "The guide changes close to a port",
         "Move the port to where the guide is straight and normal to its plane."),
        ("mirror-available", "info", "A mirror would halve the work",
         "Add the mirror that the message names."),
    ],
    "study": [
        ("metric-invalid", "error", "The metric is not well formed",
         'Write one such as {"kind": "flux", "terms": {"T": 1}, "normalize": "incident"}.'),
        ("metric-unsupported", "error", "The spec does not record what the metric needs",
         "Add what the message names, and run again."),
        ("no-resonance", "error", "The probe's ring-down shows no such mode",
         "Lengthen the run, correct near_hz, or move the probe and source off the mode's nodes."),
        ("cannot-refine", "error", "Another mesh would change the problem itself",
         "Follow the advice in the message."),
    ],
    "tool": [
        ("no-result-loaded", "error", "No result is selected",
         "Pass result_dir, or call open_result first."),
        ("result-unreadable", "error", "The folder is not a complete result",
         "Check the path; if the folder is damaged, run the simulation again."),
        ("unknown-monitor", "error", "The result has no such monitor",
         "Use a name from list_monitors."),
        ("unknown-definition", "error", "The schema has no such definition",
         "Use a name from the definitions that get_schema lists."),
        ("invalid-argument", "error", "An argument has a bad value",
         "Correct the argument named in the message."),
        ("output-dir-in-use", "error", "The output folder holds other work",
         "Choose an empty or new folder."),
        ("folder-busy", "error", "Another run is writing to the output folder",
         "Wait for that run, cancel it, or choose another folder."),
        ("unknown-run", "error", "There is no such run", "Use a run_id from list_runs."),
        ("spec-rejected", "error", "The spec has errors", "Call validate_spec and fix each error."),
        ("solver-not-found", "error", "The solver or device is not available",
         "Call capabilities to see the devices that work."),
        ("solver-run-failed", "error", "The solve failed", "Follow the advice in the message."),
        ("internal-error", "error", "A fault in yeeflow", "Report it with the input that drew it."),
    ],
}
# fmt: on

CATALOGUE: dict[str, Code] = {
    code.id: code
    for code in sorted(
        Code(name, severity, category, title, fix)
        for category, rows in _CODES.items()
        for name, severity, title, fix in rows
    )
}
