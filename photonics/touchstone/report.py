"""The verdict on a network, and what it does and does not mean."""

from collections.abc import Sequence

from numpy.typing import ArrayLike
from pydantic import BaseModel

from yeeflow.photonics.touchstone import laws
from yeeflow.photonics.touchstone.delay import group_delay_nonneg
from yeeflow.photonics.touchstone.files import read_touchstone
from yeeflow.photonics.touchstone.network import Convention, Network
from yeeflow.photonics.user_files import FilePath
from yeeflow.schemas.issues import YeeflowError

DEFAULT_TOLERANCE = 1e-3  # in |S|: well above the rounding of a file with four decimals
LAWS: tuple[laws.Law, ...] = (
    laws.passivity,
    laws.reciprocity,
    laws.energy_conservation,
    laws.positive_real_z0,
    group_delay_nonneg,
)


class PhysicsReport(BaseModel):
    physically_admissible: bool
    failed_laws: list[str]
    n_ports: int
    n_freqs: int
    band_hz: tuple[float, float]
    tolerance: float
    laws: list[laws.LawResult]
    interpretation: str


def check_network(
    freqs_hz: ArrayLike,
    s: ArrayLike,
    *,
    tolerance: float = DEFAULT_TOLERANCE,
    z0_ohm: ArrayLike = 50.0,
    convention: Convention = "physics",
    port_names: Sequence[str] | None = None,
) -> PhysicsReport:
    """Check S(frequency, out, in), with NaN where it is unknown and errors up to `tolerance`."""
    return judge(Network.of(freqs_hz, s, z0_ohm, port_names, convention), tolerance)


def check_file(path: FilePath, tolerance: float | None = None) -> PhysicsReport:
    network, stated = read_touchstone(path)
    return judge(network, (stated or DEFAULT_TOLERANCE) if tolerance is None else tolerance)


def judge(network: Network, tolerance: float) -> PhysicsReport:
    if not 0 <= tolerance < 1:
        message = f"tolerance is {tolerance}, but must be at least 0 and below 1."
        raise YeeflowError("invalid-argument", message, path="tolerance")
    results = [law(network, tolerance) for law in LAWS]
    failed = [result.name for result in results if not result.passed]
    return PhysicsReport(
        physically_admissible=not failed,
        failed_laws=failed,
        n_ports=len(network.names),
        n_freqs=len(network.freqs_hz),
        band_hz=(network.freqs_hz[0], network.freqs_hz[-1]),
        tolerance=tolerance,
        laws=results,
        interpretation=_interpretation(results, failed, tolerance),
    )


def _interpretation(results: list[laws.LawResult], failed: list[str], tolerance: float) -> str:
    if failed:
        text = f"At a tolerance of {tolerance:g}, this network breaks {', '.join(failed)}."
    else:
        text = f"At a tolerance of {tolerance:g}, a passive, reciprocal device could behave so."
    if untested := [result.name for result in results if not result.tested]:
        text += f" The data cannot test {', '.join(untested)}."
    if {"passivity", "energy_conservation", "positive_real_z0"} & {*failed}:
        text += " An amplifier rightly gives out more power than it takes; a passive device cannot."
    return (
        f"{text} Admissible does not mean accurate: a wrong answer can obey every law. An isolator "
        "or circulator is rightly non-reciprocal, so that law's failure alone is no fault in one."
    )
