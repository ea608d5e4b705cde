"""What solve_modes tells. It needs no SciPy."""

from pydantic import BaseModel

from yeeflow.schemas.issues import Issue


class ModeSummary(BaseModel):
    """`te_fraction` is the share of E across the thickness axis, and `major` the strongest E."""

    index: int
    label: str | None
    n_eff: float
    k_eff: float
    group_index: float
    loss_db_per_cm: float
    te_fraction: float
    major: str
    effective_area_um2: float | None
    guided: bool


class ModesAnswer(BaseModel):
    """`window_um` has the low and high edge on each axis that was solved."""

    modes: list[ModeSummary]
    axis: str
    position_um: float
    wavelength_um: float
    window_um: dict[str, tuple[float, float]]
    bend_radius_um: float | None
    issues: list[Issue]
    files: list[str]
    interpretation: str
