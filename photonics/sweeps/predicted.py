"""The answer of the emulator. Listing the tools imports it, so it stays light."""

from pydantic import BaseModel, Field

from yeeflow.photonics.sweeps.design import Point


class Predicted(BaseModel):
    at: Point
    value: float
    two_sigma: float


class Prediction(BaseModel):
    """Variables are in `units`, and the metric in `unit`."""

    metric: str
    unit: str
    units: dict[str, str]
    ranges: dict[str, tuple[float, float]]
    points: int
    coverage: float = Field(description="The share of held-out points inside the 2σ band.")
    predictions: list[Predicted]
    best: Predicted | None
    next_point: Point | None
    interpretation: str
    files: list[str] | None = None
