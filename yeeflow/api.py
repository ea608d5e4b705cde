"""The Python calls that start a run. They block until it is done."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from yeeflow.engine.simulation import start_simulation
from yeeflow.engine.waiting import Folder, finish
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.results.result import Result, open_result

if TYPE_CHECKING:
    import xarray as xr


def run(
    spec: AnySpec, output_dir: Folder | None = None, device: str = "cpu", reuse: bool = True
) -> Result:
    """Check and solve a spec: a path, JSON text, a dict, a Scene or a Simulation.

    The result goes to `output_dir`, by default a new folder under ./runs. A finished solve of the
    same spec is reused unless `reuse` is false. Raises YeeflowError; Ctrl-C cancels the run.
    """
    return open_result(finish(start_simulation(spec, output_dir, device, reuse)).output_dir)


def smatrix(
    spec: AnySpec,
    ports: Sequence[str] | None = None,
    output_dir: Folder | None = None,
    device: str = "cpu",
    cluster: str | None = None,
) -> "xr.DataArray":
    """S(f, port_out, port_in) in exp(-iωt), with NaN for the ports that were not driven.

    Its attrs hold the rest of run_smatrix's answer, such as `touchstone_path` and `issues`. With
    `cluster`, the address of a Dask scheduler, its workers solve the ports.
    """
    from yeeflow.engine.smatrix import start_smatrix
    from yeeflow.photonics.ports.matrix_file import read_matrix

    record = finish(start_smatrix(spec, ports, output_dir, device, cluster))
    return read_matrix(Path(record.output_dir)).assign_attrs(record.answer)
