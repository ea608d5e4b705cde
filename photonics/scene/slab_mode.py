"""The fundamental mode of a stack of layers: exact without loss, and to first order in it."""

import math
from collections.abc import Sequence

BISECTIONS = 50
NUDGE = 1e-6  # in permittivity


def lossy_slab_index(
    permittivities: Sequence[complex], depths_um: Sequence[float], wavelength_um: float, tm: bool
) -> complex | None:
    """n_eff is analytic in each permittivity, so a real nudge tells what an imaginary one does."""
    loss = max(eps.imag for eps in permittivities) or 1.0
    plain, nudged = (
        slab_index(
            [eps.real + by * eps.imag / loss for eps in permittivities],
            depths_um,
            wavelength_um,
            tm,
        )
        for by in (0, NUDGE)
    )
    return complex(plain, max(nudged - plain, 0) * loss / NUDGE) if plain and nudged else None


def slab_index(
    permittivities: Sequence[float], thicknesses_um: Sequence[float], wavelength_um: float, tm: bool
) -> float | None:
    """None if it guides nothing. The first and last layers are endless."""
    low, high = max(permittivities[0], permittivities[-1]), max(permittivities)
    depths = [math.tau * thickness / wavelength_um for thickness in thicknesses_um]
    if high <= low or not _crosses_zero(permittivities, depths, low, tm):
        return None
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        guided = _crosses_zero(permittivities, depths, middle, tm)
        low, high = (middle, high) if guided else (low, middle)
    return math.sqrt(low)


def _crosses_zero(
    permittivities: Sequence[float], depths: Sequence[float], trial: float, tm: bool
) -> bool:
    """Whether the field that decays below has a zero, as it has if some n_eff² exceeds `trial`."""
    weights = [eps if tm else 1.0 for eps in permittivities]
    slope = math.sqrt(trial - permittivities[0]) / weights[0]  # u'/(u·weight), which is continuous
    for eps, depth, weight in list(zip(permittivities, depths, weights, strict=True))[1:-1]:
        rate = max(math.sqrt(abs(eps - trial)), 1e-9)
        ratio = slope * weight / rate
        if eps > trial:
            phase = math.atan(ratio) - rate * depth
            if phase <= -math.pi / 2:
                return True
            ratio = math.tan(phase)
        else:
            growth = math.tanh(rate * depth)
            if 1 + ratio * growth <= 0:
                return True
            ratio = (ratio + growth) / (1 + ratio * growth)
        slope = ratio * rate / weight
    return slope < -math.sqrt(trial - permittivities[-1]) / weights[-1]
