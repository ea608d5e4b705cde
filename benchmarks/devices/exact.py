"""Answers that come from no FDTD code. Lengths are in µm, and fields vary as exp(-iωt)."""

import numpy as np
from scipy import linalg, optimize, special


def mie_cross_sections(radius, wavelength, index, host=1.0):
    """Scattering and absorption of a sphere in µm², by the Mie series."""
    k, m = 2 * np.pi * host / wavelength, index / host + 0j
    x = k * radius
    n = np.arange(1, int(x + 4 * x ** (1 / 3)) + 6)

    def riccati(function, z):
        return z * function(n, z), function(n, z) + z * function(n, z, True)

    (psi, dpsi), (inner, dinner) = (riccati(special.spherical_jn, z) for z in (x, m * x))
    chi, dchi = riccati(special.spherical_yn, x)
    xi, dxi = psi + 1j * chi, dpsi + 1j * dchi
    a = (m * inner * dpsi - psi * dinner) / (m * inner * dxi - xi * dinner)
    b = (inner * dpsi - m * psi * dinner) / (inner * dxi - m * xi * dinner)
    weights = 2 * np.pi / k**2 * (2 * n + 1)
    scattering = weights @ (abs(a) ** 2 + abs(b) ** 2)
    return scattering, weights @ (a + b).real - scattering


def disk_mode(radius, index, order, near_wavelength):
    """The complex k0 of a disk's mode with E along its axis."""

    def mismatch(k):
        x = k * radius
        inside = index * special.jvp(order, index * x) / special.jv(order, index * x)
        return inside - special.h1vp(order, x) / special.hankel1(order, x)

    return optimize.newton(mismatch, 2 * np.pi / near_wavelength - 1e-6j, tol=1e-14)


def rod_bands(radius, permittivity, k, count, reach=12):
    """a/λ of a square lattice of rods with E along them, by plane waves; k is in 2π/a."""
    g = np.stack(np.meshgrid(*[np.arange(-reach, reach + 1)] * 2), -1).reshape(-1, 2)
    x = 2 * np.pi * radius * np.linalg.norm(g[:, None] - g, axis=-1)
    shape = np.where(x > 0, 2 * special.j1(x) / np.maximum(x, 1e-30), 1)
    eps = np.eye(len(g)) + (permittivity - 1) * np.pi * radius**2 * shape
    kinetic = np.diag(np.sum((g + np.array(k)) ** 2, axis=1))
    squares = linalg.eigh(kinetic, eps, eigvals_only=True, subset_by_index=(0, count - 1))
    return np.sqrt(np.where(squares > 1e-10, squares, 0))


def grating_orders(period, width, height, indices, wavelength, angle, reach=60):
    """RCWA for ridges centred on 0, with E along them: the amplitudes and powers of all orders.

    `indices` are those of the entry medium, the ridges, the grooves and the exit medium. Each
    amplitude belongs to the face where its wave leaves. Returns {side: (amplitude, power)}.
    """
    entry, ridge, groove, leaving = indices
    m = np.arange(-reach, reach + 1)
    kx = entry * np.sin(angle) + m * wavelength / period
    fill = width / period
    eps = groove**2 * np.eye(len(m)) + (ridge**2 - groove**2) * fill * np.sinc(
        fill * (m[:, None] - m)
    )
    squares, modes = np.linalg.eigh(eps - np.diag(kx**2))
    kz, kz_in, kz_out = (np.sqrt(s + 0j) for s in (squares, entry**2 - kx**2, leaving**2 - kx**2))
    across = np.exp(2j * np.pi / wavelength * kz * height)
    r, t = _through_layer(modes, modes * kz, across, np.diag(kz_in), np.diag(kz_out), m == 0)
    powers = (abs(a) ** 2 * k.real / kz_in[reach].real for a, k in ((r, kz_in), (t, kz_out)))
    return {
        side: (dict(zip(m, a, strict=True)), dict(zip(m, power, strict=True)))
        for side, a, power in zip(("reflected", "transmitted"), (r, t), powers, strict=True)
    }


def pillar_transmission(period, width, height, indices, wavelength, reach=8):
    """RCWA with Li's rules for square pillars at normal incidence: order (0, 0), face to face."""
    entry, pillar, around, leaving = (index**2 for index in indices)
    m, fill = np.arange(-reach, reach + 1), width / period
    one, strip = np.eye(len(m)), fill * np.sinc(fill * (m[:, None] - m))
    in_series = np.linalg.inv(one / around + (1 / pillar - 1 / around) * strip) - around * one
    whole = np.kron(one, one)
    kx, ky = (
        np.kron(*pair) * wavelength / period for pair in ((np.diag(m), one), (one, np.diag(m)))
    )

    def curl(eps_x, eps_y):
        return np.block([[-kx @ ky, kx @ kx - eps_y], [eps_x - ky @ ky, ky @ kx]])

    def admittance(eps):
        return curl(eps * whole, eps * whole) / np.tile(
            np.sqrt(eps - np.diag(kx**2 + ky**2) + 0j), 2
        )

    to_h = curl(*(around * whole + np.kron(*p) for p in ((in_series, strip), (strip, in_series))))
    inverse = np.linalg.inv(around * whole + (pillar - around) * np.kron(strip, strip))
    to_e = np.block(
        [
            [kx @ inverse @ ky, whole - kx @ inverse @ kx],
            [ky @ inverse @ ky - whole, -ky @ inverse @ kx],
        ]
    )
    squares, modes = np.linalg.eig(to_e @ to_h)
    kz = np.sqrt(squares + 0j)
    kz = np.where(kz.imag < -1e-9, -kz, kz)
    across, incident = (
        np.exp(2j * np.pi / wavelength * kz * height),
        np.arange(len(kz)) == len(whole) // 2,
    )
    ends = admittance(entry), admittance(leaving)
    return _through_layer(modes, to_h @ modes / kz, across, *ends, incident)[1][len(whole) // 2]


def _through_layer(e, h, across, entry, leaving, incident):
    """The reflected and transmitted E, from a layer's modes and the admittances either side."""
    first, last = entry @ e, leaving @ e
    system = np.block([[first + h, (first - h) * across], [(last - h) * across, last + h]])
    driven = np.append(2 * entry @ incident, np.zeros(len(incident)))
    forward, backward = np.split(np.linalg.solve(system, driven), 2)
    return e @ (forward + across * backward) - incident, e @ (across * forward + backward)


def rate_over_mirror(height, wavelength, upright):
    """A dipole's decay rate over a perfect conductor, against free space, by its image."""
    u = 4 * np.pi * height / wavelength
    near = np.cos(u) / u**2 - np.sin(u) / u**3
    return 1 - 3 * near if upright else 1 - 1.5 * (np.sin(u) / u + near)


def directivity_over_mirror(height, wavelength, theta):
    """Of a dipole along the mirror, in the plane across the dipole."""
    lobes = 4 * np.sin(2 * np.pi * height / wavelength * np.cos(theta)) ** 2
    return 1.5 * lobes / rate_over_mirror(height, wavelength, False)
