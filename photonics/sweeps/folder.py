"""A sweep's folder: sweep.json, sweep.h5, sweep.csv, and every run under points/."""

from pathlib import Path

from yeeflow.photonics.sweeps.record import Sweep
from yeeflow.results.folder import claim_folder, publishing
from yeeflow.results.stored import read_record
from yeeflow.results.user_folder import publish_text
from yeeflow.schemas.issues import YeeflowError

RECORD_FILE, HDF5_FILE, CSV_FILE = "sweep.json", "sweep.h5", "sweep.csv"
RUNS_FOLDER = "points"


def holds_sweep(folder: Path) -> bool:
    try:
        return (folder / RECORD_FILE).is_file()
    except OSError:
        return False


def claim_sweep(folder: Path, empty: Sweep) -> Sweep:
    """Like `earlier_sweep`, for the run that holds the folder's lock."""
    sweep = earlier_sweep(folder, empty)
    write_record(folder, sweep)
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

    write_record(folder, sweep)
    with publishing(folder) as staging:
        # Made in memory, as HDF5 crashes on a full disk.
        (staging / HDF5_FILE).write_bytes(sweep.data.to_netcdf(engine="h5netcdf"))
        (staging / CSV_FILE).write_text(to_csv(sweep), encoding="utf-8")
    return [folder / CSV_FILE, folder / HDF5_FILE]


def read_sweep(folder: Path) -> Sweep:
    sweep = read_record(Sweep, folder, RECORD_FILE)
    return sweep.model_copy(update={"output_dir": str(folder.expanduser().resolve())})


def write_record(folder: Path, sweep: Sweep) -> None:
    publish_text(folder / RECORD_FILE, sweep.model_dump_json(exclude={"output_dir"}) + "\n")
