"""The Results that a metric needs: the one at hand where it serves, and others solved now."""

from dataclasses import replace

from yeeflow.convergence.study_folder import finest_results
from yeeflow.engine.simulation import start_simulation
from yeeflow.engine.waiting import raise_if_failed, wait_for
from yeeflow.photonics.layout import holding, layout_of
from yeeflow.photonics.metrics.base import MAIN_RUN, Metric
from yeeflow.photonics.metrics.spectrum import require_monitors
from yeeflow.photonics.scene.recognition import load_spec
from yeeflow.results.result import Result
from yeeflow.results.user_folder import cache_entry
from yeeflow.schemas.canonical import digest
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation


def results_for(metric: Metric, result: Result, device: str, wait_s: float) -> dict[str, Result]:
    """A Scene is solved again for monitors that it lacks. A Simulation must have its own."""
    if result.contents.run.aborted:
        raise YeeflowError("run-aborted", f"The run in {result.folder} diverged.")
    if studied := finest_results(result.folder, metric):
        return studied
    layout, own = layout_of(result), result.simulation
    if result.scene and not isinstance(scene := load_spec(result.scene), Simulation):
        layout = replace(layout, scene=scene)
    metric.check_layout(layout)
    runs, results = metric.runs_of(layout), {}
    main = runs[MAIN_RUN]
    alike = main.model_copy(update={"run": own.run, "monitors": own.monitors}) == own
    if alike and set(main.monitors) >= set(own.monitors):
        if not layout.scene and len(runs) > 1:
            require_monitors(own, main.frequency_monitors, metric.label)
        if not layout.scene or main.monitors == own.monitors:
            results[MAIN_RUN] = result
    for name, sim in runs.items():
        if name not in results:
            folder = cache_entry("references", digest(sim)[:24])
            record = wait_for(start_simulation(holding(layout, sim), folder, device, True), wait_s)
            raise_if_failed(record)
            if record.status != "completed":
                message = f"The {name} run {record.run_id} is {record.status}."
                raise YeeflowError("out-of-time", message, "Call measure again to wait for it.")
            results[name] = Result(folder)
    return results
