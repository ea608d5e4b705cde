"""Answers that owe nothing to FDTD. Lengths are in µm, k0 in rad/µm, and time goes as exp(-iωt)."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import optimize, special

Layer = tuple[complex, float]  # permittivity, thickness


def _transfer(layers: Sequence[Layer], k0: float) -> np.ndarray:
    matrix = np.eye(2, dtype=complex)
    for eps, thickness in layers:
        n = np.sqrt(complex(eps))
        cos, sin = np.cos(n * k0 * thickness), np.sin(n * k0 * thickness)
        matrix = matrix @ np.array([[cos, -1j * sin / n], [-1j * n * sin, cos]])
    return matrix


def stack(layers: Sequence[Layer], k0: float) -> tuple[float, float]:
    """Reflectance and transmittance in vacuum."""
    b, c = _transfer(layers, k0) @ [1, 1]
    return float(abs((b - c) / (b + c)) ** 2), float(abs(2 / (b + c)) ** 2)


def walled_stack_mode(layers: Sequence[Layer], order: int) -> float:
    """k0 of a mode of layers between two perfect conductors."""

    def field_on_far_wall(k0: float) -> float:
        return float(_transfer(layers, k0)[0, 1].imag)

    step = np.pi / sum(np.sqrt(eps).real * thickness for eps, thickness in layers) / 50
    ks = step * np.arange(1, 50 * (order + 2))
    crossing = np.flatnonzero(np.diff(np.sign([field_on_far_wall(k) for k in ks])))[order - 1]
    return float(optimize.brentq(field_on_far_wall, ks[crossing], ks[crossing + 1], xtol=1e-14))


def grating(
    eps: float, period: float, fill: float, height: float, k0: float, e_along: bool
) -> float:
    """Total transmittance of free-standing bars, by RCWA with the inverse rule."""
    m = np.arange(-80, 81)
    kx, one = 2 * np.pi * m / period / k0, np.eye(len(m))

    def toeplitz(bar: float) -> np.ndarray:
        return one + (bar - 1) * fill * np.sinc(fill * (m[:, None] - m))

    if e_along:
        weight, operator = one, toeplitz(eps) - np.diag(kx**2)
    else:
        weight = toeplitz(1 / eps)
        operator = np.linalg.solve(weight, one - kx[:, None] * np.linalg.inv(toeplitz(eps)) * kx)
    squares, modes = np.linalg.eig(operator)
    q, kz = np.sqrt(squares.real + 0j), np.sqrt(1 - kx**2 + 0j)
    slopes, crossed = weight @ modes * q, np.exp(1j * q * k0 * height)
    plus, minus = kz[:, None] * modes + slopes, (kz[:, None] * modes - slopes) * crossed
    drive = np.concatenate([2 * kz * (m == 0), 0 * kz])
    up, down = np.split(np.linalg.solve(np.block([[plus, minus], [minus, plus]]), drive), 2)
    return float(np.sum(kz.real * np.abs(modes @ (crossed * up + down)) ** 2))


def _cylinder_term(m: int, n: complex, x: complex, e_along: bool, outer: str) -> complex:
    wave, slope = (special.jv, special.jvp) if outer == "J" else (special.hankel1, special.h1vp)
    ratio = n if e_along else 1 / n
    return complex(ratio * special.jvp(m, n * x) * wave(m, x) - special.jv(m, n * x) * slope(m, x))


def cylinder_width(eps: complex, radius: float, k0: float, e_along: bool) -> float:
    """Scattering cross-section per unit length."""
    n, x = np.sqrt(complex(eps)), k0 * radius
    terms = [
        _cylinder_term(m, n, x, e_along, "J") / _cylinder_term(m, n, x, e_along, "H")
        for m in range(-14, 15)
    ]
    return float(4 / k0 * np.sum(np.abs(terms) ** 2))


def disk_mode(eps: float, m: int, e_along: bool) -> complex:
    """k0·radius of the first whispering-gallery mode with m periods round the rim."""
    n = np.sqrt(eps)
    guess = special.jn_zeros(m - 1 if e_along else m, 1)[0] / n * 0.97
    return complex(
        optimize.newton(lambda x: _cylinder_term(m, n, x, e_along, "H"), guess - 0.01j, tol=1e-13)
    )


def sphere_area(eps: float, radius: float, k0: float) -> float:
    """Mie's scattering cross-section."""
    order, n, x = np.arange(1, 12), np.sqrt(eps), k0 * radius

    def riccati(kind: Callable[..., np.ndarray], z: float) -> np.ndarray:
        return np.array([z * kind(order, z), kind(order, z) + z * kind(order, z, True)])

    inner, psi = riccati(special.spherical_jn, n * x), riccati(special.spherical_jn, x)
    xi = psi + 1j * riccati(special.spherical_yn, x)
    a, b = (
        (r * inner[0] * psi[1] - psi[0] * inner[1]) / (r * inner[0] * xi[1] - xi[0] * inner[1])
        for r in (n, 1 / n)
    )
    return float(2 * np.pi / k0**2 * np.sum((2 * order + 1) * (abs(a) ** 2 + abs(b) ** 2)))
