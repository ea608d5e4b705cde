"""The checks and the estimate of a Simulation, for Scenes too. No mode is solved."""

from pydantic import BaseModel

from yeeflow.photonics.layout import Layout, at_scene_paths, lay_out
from yeeflow.photonics.scene.recognition import AnySpec, is_scene, scene_of
from yeeflow.raster.checks import engine_issues
from yeeflow.results.scene_file import NOT_FOR_SCENES
from yeeflow.schemas.checks.report import Check, ValidationReport, report_of, validate
from yeeflow.schemas.checks.stages import device_issues, preflight_issues, runnable_issues
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import Issue, YeeflowError, errors_in
from yeeflow.schemas.spec import parse
from yeeflow.schemas.wire import PointDipole, Simulation


def validate_any(
    spec: AnySpec, device: str = "cpu", engine: Check | None = None
) -> ValidationReport:
    """A Scene's `construct` stage includes laying it out."""
    document = None
    if isinstance(spec, Simulation) or not isinstance(spec, BaseModel):
        try:
            document = parse(spec)
        except YeeflowError as error:
            return report_of(device, {"parse": list(error.issues)}, device_issues(device))
        if not is_scene(document):
            return validate(document, device, engine)
    try:
        layout = lay_out(spec if document is None else scene_of(document, spec))
    except YeeflowError as error:
        return report_of(device, {"parse": [], "construct": list(error.issues)}, [])
    return validate_layout(layout, device, engine)


def validate_layout(layout: Layout, device: str, engine: Check | None) -> ValidationReport:
    report = validate(with_any_source(layout), device, engine, layout.issues)
    if layout.scene is None or device_issues(device):
        return report
    skipped = [*NOT_FOR_SCENES, *["no-monitors"] * bool(layout.ports)]
    issues = at_scene_paths(report.issues[len(layout.issues) :], layout)
    report.issues = [*layout.issues, *(found for found in issues if found.id not in skipped)]
    report.counts = report.counts.of(report.issues)
    if layout.driven:  # the text that will run holds its modes
        report.input_sha256 = report.input_sha256_basis = None
    return report


def with_any_source(layout: Layout) -> Simulation:
    """The Simulation, with a silent dipole that carries the pulse of a port not yet driven."""
    sim = layout.simulation
    if not (layout.driven and layout.pulse):
        return sim
    x, y, z = (axis.node_um(sum(axis.interior) // 2) for axis in Grid.of(sim).axes)
    silent = PointDipole(
        center_um=(x, y, z), polarization="Ez", amplitude=0.0, source_time=layout.pulse
    )
    return sim.model_copy(update={"sources": (silent,)})


def errors_of(layout: Layout) -> list[Issue]:
    """Why it cannot run, at the Scene's own paths."""
    sim = with_any_source(layout)
    errors = errors_in([*preflight_issues(sim), *runnable_issues(sim)]) or errors_in(
        engine_issues(sim)
    )
    return at_scene_paths(errors, layout)
