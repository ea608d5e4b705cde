"""Tools that look materials up and fit them."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from yeeflow.photonics.materials import Dispersion, Material, library, medium_for, read_table
from yeeflow.photonics.materials.defaults import DEFAULTS, common_book
from yeeflow.photonics.materials.dispersion import span_text
from yeeflow.photonics.materials.media import data_for
from yeeflow.photonics.materials.target import DEFAULT_TOLERANCE
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.issues import Issue, YeeflowError

MOST_LISTED = 25
Wavelength = Annotated[float | None, Field(gt=1e-6, lt=1e6)]


class DataSet(BaseModel):
    """n, k and the group index are given where the data cover the wavelength."""

    name: str
    range_um: tuple[float, float]
    n: float | None = None
    k: float | None = None
    group_index: float | None = None


class FoundMaterial(BaseModel):
    material: DataSet | None = None
    source: str | None = None
    others: list[DataSet]
    omitted: int = 0
    interpretation: str


class FittedMaterial(BaseModel):
    medium: dict[str, Any]
    n_poles: int
    error_n: float
    error_k: float
    band_um: tuple[float, float]
    range_um: tuple[float, float]
    source: str
    issues: list[Issue]
    interpretation: str


def find_material(
    name: Annotated[
        str, Field(max_length=200, description="Such as Si, gold, Au/Olmon-ev, or part of a name.")
    ],
    wavelength_um: Annotated[Wavelength, Field(description="Give n and k here.")] = None,
) -> FoundMaterial:
    """Look a material up in refractiveindex.info, offline: its source, range, n and k, and other
    data for it. A Scene takes any name that this gives.
    """
    base = name.partition(":")[0].strip()
    found = library.datasets(library.matches(base))
    book = common_book(base)
    chosen = None
    if wavelength_um and (book or len(found) <= 1 or ":" in name):
        chosen = data_for(name, wavelength_um, wavelength_um)
    elif book:
        chosen = library.dataset(("main", book, DEFAULTS[book].pages[0]))
    elif len(found) <= 1:
        chosen = found[0] if found else library.look_up(base, 1, 1)
    others = [_described(each, wavelength_um) for each in found if each is not chosen]
    others.sort(key=lambda each: each.n is None)
    text = f"{len(found)} sets of data match, and none is the default: name one in full."
    if book:
        pages = " or else ".join(DEFAULTS[book].pages)
        text = f"{book} means {DEFAULTS[book].form}: {pages}, whichever first covers the band."
        if book == "LiNbO3":
            text += " Its optic axis is along z; see LiNbO3:x, :o and :e."
    elif chosen:
        text = f"Write {chosen.name} as a material in a Scene."
    return FoundMaterial(
        material=_described(chosen, wavelength_um) if chosen else None,
        source=chosen.source if chosen else None,
        others=others[:MOST_LISTED],
        omitted=len(others[MOST_LISTED:]),
        interpretation=text,
    )


def fit_material(
    name: Annotated[str | None, Field(max_length=200, description="A library name.")] = None,
    table_path: Annotated[
        str | Path | None, Field(description="Or a text file of wavelength, n and k.")
    ] = None,
    wavelength_min_um: Annotated[Wavelength, Field(description="Default: the table's.")] = None,
    wavelength_max_um: Annotated[Wavelength, Field(description="Default: the table's.")] = None,
    unit: Annotated[
        str | None, Field(description="Of the table, if it does not say: nm, um, eV or THz.")
    ] = None,
    tolerance: Annotated[
        float, Field(ge=1e-9, description="Error in n to aim at. More allows fewer poles.")
    ] = DEFAULT_TOLERANCE,
    dt_s: Annotated[
        float, Field(ge=0, le=1, description="Time step, if over 1/20 of the shortest period.")
    ] = 0.0,
) -> FittedMaterial:
    """Fit a material over a band with the fewest passive, stable poles. Gives a Simulation's
    `medium` and its worst error in n and k. A Scene does this by itself.
    """
    material: Material
    if table_path is not None and name is None:
        material = table = read_table(table_path, unit)
        ends = wavelength_min_um or table.range_um[0], wavelength_max_um or table.range_um[1]
    elif name is not None and table_path is None and wavelength_min_um and wavelength_max_um:
        material, ends = name, (wavelength_min_um, wavelength_max_um)
    else:
        fix = "Give either table_path, or name with wavelength_min_um and wavelength_max_um."
        raise YeeflowError("invalid-argument", "There is not one material and one band.", fix)
    low, high = sorted(ends)
    fit = medium_for(material, (C0 / UM / high, C0 / UM / low), dt_s, tolerance=tolerance)
    n_poles = len(fit.medium.poles) + len(fit.medium.drude)
    return FittedMaterial(
        medium=fit.medium.model_dump(mode="json", exclude_defaults=True),
        n_poles=n_poles,
        error_n=fit.error_n,
        error_k=fit.error_k,
        band_um=(low, high),
        range_um=fit.range_um,
        source=fit.source,
        issues=list(fit.issues),
        interpretation=f"With {n_poles} pole{'s' * (n_poles != 1)}, n is within {fit.error_n:.2g} "
        f"and k within {fit.error_k:.2g} of the data over {span_text(low, high)}. Outside that "
        "band the medium is not this material, and the data have an error of their own.",
    )


def _described(data: Dispersion, wavelength_um: float | None) -> DataSet:
    if wavelength_um is None or not data.covers(wavelength_um, wavelength_um):
        return DataSet(name=data.name, range_um=data.range_um)
    low = max(wavelength_um * 0.99, data.range_um[0])
    high = min(wavelength_um * 1.01, data.range_um[1])
    before, index, after = data.index([low, wavelength_um, high]).tolist()
    slope = (after - before).real / (high - low) if high > low else None
    return DataSet(
        name=data.name,
        range_um=data.range_um,
        n=float(f"{index.real:.6g}"),
        k=float(f"{index.imag:.6g}"),
        group_index=None if slope is None else round(index.real - wavelength_um * slope, 4),
    )
