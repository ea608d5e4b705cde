"""A monitor's data as an xarray Dataset. This is the only module here that imports xarray."""

from typing import Any

import xarray as xr
from numpy.typing import NDArray

from yeeflow.results.labels import COORDINATE_UNITS, HALF, Labels, stagger, unit_of
from yeeflow.schemas.grid import COMPONENTS


class MonitorDataset(xr.Dataset):  # type: ignore[no-untyped-call]
    """A Dataset whose components each come out with their own true t, x, y and z."""

    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        item = super().__getitem__(key)
        if isinstance(key, str) and key in COMPONENTS:
            for name in "txyz":
                if not stagger(key, name):
                    item = item.drop_vars(name + HALF, errors="ignore")
                elif name + HALF in item.coords:
                    item = item.drop_vars(name, errors="ignore").rename({name + HALF: name})
        return item


def to_dataset(
    labels: Labels, variables: dict[str, NDArray[Any]], physical: bool, origin_um: tuple[float, ...]
) -> xr.Dataset:
    shifts = dict(zip("xyz", origin_um, strict=True))
    per_amplitude = "" if physical else " per unit source amplitude"
    return MonitorDataset(
        {
            name: (labels.dims(name), values, {"units": unit_of(name) + per_amplitude})
            for name, values in variables.items()
        },
        {
            name: (
                (name,) * values.ndim,
                values + shifts.get(name[0], 0),
                {"units": COORDINATE_UNITS[name[0]]},
            )
            for name, values in labels.coordinates().items()
        },
        {"name": labels.entry.name, "type": labels.entry.type}
        | ({"axis": labels.entry.axis} if labels.entry.axis else {}),
    )
