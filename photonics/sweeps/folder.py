"""A sweep's folder: sweep.json, sweep.h5, sweep.csv, and every run under points/."""

from pathlib import Path

from pydantic import ValidationError

from yeeflow.photonics.sweeps.record import Sweep
from yeeflow.results.folder import claim_folder, publishing
from yeeflow.results.manifest import file_inside
from yeeflow.results.user_folder import publish_text
from yeeflow.schemas.issues import YeeflowError

RECORD_FILE, HDF5_FILE, CSV_FILE = "sweep.json", "sweep.h5", "sweep.csv"
RUNS_FOLDER = "points"
MAX_RECORD_BYTES = 2**29


def holds_sweep(folder: Path) -> bool:
    try:
        return (folder / RECORD_FILE).is_file()
    except OSError:
        return False


def claim_sweep(folder: Path, empty: Sweep) -> Sweep:
    """Like `earlier_sweep`, for the run that holds the folder's lock."""
    sweep = earlier_sweep(folder, empty)
    _write_record(folder, sweep)
    return sweep


def earlier_sweep(folder: Path, empty: Sweep) -> Sweep:
    """The table so far, in an empty folder or one that holds the same spec, names and metrics."""
    if not holds_sweep(folder):
        claim_folder(folder)
        return empty
    earlier = read_sweep(folder)
    # The order counts: a goal belongs to the first metric.
    same_metrics = list(earlier.metrics.items()) == list(empty.metrics.items())
    if (earlier.subject, earlier.variables) == (empty.subject, empty.variables) and same_metrics:
        return earlier
    message = f"{folder} holds a sweep of another spec, names or metrics; nothing was changed."
    fix = "Choose a new folder. Runs that the two sweeps share are not solved again."
    raise YeeflowError("output-dir-in-use", message, fix)


def write_sweep(folder: Path, sweep: Sweep) -> list[Path]:
    from yeeflow.photonics.sweeps.tables import to_csv

    _write_record(folder, sweep)
    with publishing(folder) as staging:
        sweep.data.to_netcdf(staging / HDF5_FILE, engine="h5netcdf")
        (staging / CSV_FILE).write_text(to_csv(sweep), encoding="utf-8")
    return [folder / CSV_FILE, folder / HDF5_FILE]


def read_sweep(folder: Path) -> Sweep:
    try:
        folder = folder.expanduser().resolve()
        path = file_inside(folder, RECORD_FILE)
        if path.stat().st_size > MAX_RECORD_BYTES:
            raise OSError(f"{RECORD_FILE} is over {MAX_RECORD_BYTES} bytes")
        sweep = Sweep.model_validate_json(path.read_bytes())
        return sweep.model_copy(update={"output_dir": str(folder)})
    except ValidationError as error:
        reason = f"{RECORD_FILE} is damaged or from a newer release ({error.errors()[0]['msg']})"
    except (OSError, RuntimeError, ValueError) as error:
        reason = str(error)
    message = f"Cannot read a sweep in {str(folder)[:500]}: {reason[:300]}."
    raise YeeflowError("result-unreadable", message, "Give the output_dir of run_sweep.")


def _write_record(folder: Path, sweep: Sweep) -> None:
    publish_text(folder / RECORD_FILE, sweep.model_dump_json(exclude={"output_dir"}) + "\n")
