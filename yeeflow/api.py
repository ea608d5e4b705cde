"""The Python calls that start a run. They block until it is done."""

from yeeflow.engine.simulation import start_simulation
from yeeflow.engine.waiting import Folder, finish
from yeeflow.results.result import Result, open_result
from yeeflow.schemas.spec import Spec


def run(
    spec: Spec, output_dir: Folder | None = None, device: str = "cpu", reuse: bool = True
) -> Result:
    """Check and solve a spec: a path, JSON text, a dict or a Simulation.

    The result goes to `output_dir`, by default a new folder under ./runs. A finished solve of the
    same spec is reused unless `reuse` is false. Raises YeeflowError; Ctrl-C cancels the run.
    """
    return open_result(finish(start_simulation(spec, output_dir, device, reuse)).output_dir)
