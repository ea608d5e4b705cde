"""Which folders read as finished results, and what they hold."""

import hashlib
from pathlib import Path

import h5py

from yeeflow.results.result import open_result
from yeeflow.schemas.issues import YeeflowError


def data_under(folder: Path) -> dict[Path, str]:
    """A digest of the data of each folder under this one that opens as a result."""
    places = [folder, *(place for place in folder.glob("[!.]*/*") if place.is_dir())]
    return {place: data for place in places if (data := data_of(place))}


def data_of(place: Path) -> str | None:
    try:
        open_result(place)
    except YeeflowError:
        return None
    digest = hashlib.sha256()
    with h5py.File(place / "data.h5") as file:
        file.visititems(
            lambda _, item: digest.update(item[()]) if isinstance(item, h5py.Dataset) else None
        )
    return digest.hexdigest()
