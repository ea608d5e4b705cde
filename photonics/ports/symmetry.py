"""Port symmetries as signed permutations of the channels, and the mirrors that a device has.

A renaming of ports does not say what becomes of each mode's sign. So the rotation or reflection
behind it is found, and tried on the structures themselves.
"""

import functools
from collections.abc import Iterator, Sequence
from itertools import permutations, product

import numpy as np

from yeeflow.photonics.layout import Layout, Port
from yeeflow.photonics.ports.channels import (
    SAME_PLACE_UM,
    Channel,
    outward_vector,
    reflection,
)
from yeeflow.photonics.ports.site import centre_um
from yeeflow.raster.rasterise import structure_at
from yeeflow.schemas.arrays import Floats, Ints
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Medium, Simulation

POINTS_3D, POINTS_2D = 60_000, 15_000
MISMATCH = 0.005  # of the points that lie in the device: what rounding to 1 nm may cause


def symmetry_group(layout: Layout, channels: list[Channel]) -> list[Floats]:
    """Matrices P with S = P·S·Pᵀ, from the declared symmetries and the mirrors."""
    sim = layout.simulation
    generators = [_declared(tuple(channels), (*p.items(),)) for p in layout.port_symmetries]
    for a in np.flatnonzero(sim.symmetry).tolist():
        mirror = _permutation(channels, reflection((a,)), np.zeros(3), SAME_PLACE_UM)
        generators += [] if mirror is None else [mirror]
    group: list[Floats] = [np.eye(len(channels))]
    for member in group:  # the list grows until it is closed
        for product_ in (generator @ member for generator in generators):
            if not any(np.array_equal(product_, known) for known in group):
                group.append(product_)
    return group


def sign_under(channel: Channel, matrix: Floats) -> int:
    """As `Mode.sign_under`, for a channel that may itself be a mirror image."""
    mirror = reflection(channel.flips)
    return channel.wave.sign_under(matrix @ mirror) * channel.wave.sign_under(mirror)


def keeps_structures(sim: Simulation, matrix: Floats, shift_um: Floats) -> bool:
    """Whether x → matrix·x + shift leaves the media inside the absorbing layers as they are."""
    if any(structure.medium.permittivity_data for structure in sim.structures):
        return False  # only shapes are compared below
    ends_um, points, before = _sampled(sim)
    images = points @ matrix.T + shift_um
    both = ((images >= ends_um[0]) & (images <= ends_um[1])).all(axis=1)
    if not both.any():
        return False
    before, after = before[both], _media_at(sim, images[both])
    in_device = np.bincount(before)
    return bool((before != after).sum() <= MISMATCH * (in_device[in_device > 0].min() + 200))


@functools.lru_cache(maxsize=2)
def _sampled(sim: Simulation) -> tuple[Floats, Floats, Ints]:
    """The corners of the interior with its mirror images, random points in it, and their media."""
    grid = Grid.of(sim)
    low, high = np.transpose([axis.interior_um for axis in grid.axes])
    low = np.where(sim.symmetry, -high, low)
    count = POINTS_3D if len(grid.varying) == 3 else POINTS_2D
    points = np.random.default_rng(0).uniform(low, high, (count, 3))
    return np.array([low, high]), points, _media_at(sim, points)


def _media_at(sim: Simulation, points_um: Floats) -> Ints:
    """One number for each medium, and 0 for the background."""
    kinds: dict[Medium, int] = {}
    numbers = [kinds.setdefault(each.medium, len(kinds) + 1) for each in sim.structures]
    solved_um = np.where(sim.symmetry, np.abs(points_um), points_um)
    return np.asarray(np.array([*numbers, 0])[structure_at(sim, *solved_um.T)])


@functools.lru_cache(maxsize=16)  # a metric asks when it names its runs, and when it reads them
def _declared(channels: tuple[Channel, ...], pairs: tuple[tuple[str, str], ...]) -> Floats:
    """The signed permutation of a renaming of ports. Raises if the device lacks that symmetry."""
    sim, ports = channels[0].sim, {channel.port.name: channel.port for channel in channels}
    moved = [(ports[a], ports[b]) for a, b in pairs if a in ports and b in ports]
    slack_um = max(axis.widths_um.min() for axis in Grid.of(sim).axes if axis.n > 1) / 4
    if len(moved) == len(pairs) > 0:
        for matrix, shift_um in _motions(sim, moved, slack_um):
            found = _permutation(channels, matrix, shift_um, slack_um)
            if found is not None and keeps_structures(sim, matrix, shift_um):
                return found
    message = (
        f"No rotation or reflection of the device renames its ports as {dict(pairs)!r:.300}, "
        "with the same modes on each."
    )
    raise YeeflowError("port-symmetry-false", message, path="port_symmetries")


def _motions(
    sim: Simulation, moved: list[tuple[Port, Port]], slack_um: float
) -> Iterator[tuple[Floats, Floats]]:
    """Those that carry the first port of each pair onto the second."""
    flat = [a for a, axis in enumerate(Grid.of(sim).axes) if axis.n == 1]
    isotropic = not any(structure.medium.permittivity_xyz for structure in sim.structures)
    for order, signs in product(permutations(range(3)), product((1, -1), repeat=3)):
        matrix = np.eye(3)[list(order)] * signs
        if any(matrix[a, a] != 1 for a in flat) or not (isotropic or order == (0, 1, 2)):
            continue
        shifts = np.array([centre_um(to) - matrix @ centre_um(port) for port, to in moved])
        turned = [np.allclose(matrix @ outward_vector(p), outward_vector(to)) for p, to in moved]
        if all(turned) and np.ptp(shifts, axis=0).max() <= slack_um:
            yield matrix, shifts.mean(axis=0)


def _permutation(
    channels: Sequence[Channel], matrix: Floats, shift_um: Floats, slack_um: float
) -> Floats | None:
    """None unless every channel lands on one."""
    permutation = np.zeros((len(channels),) * 2)
    for (j, channel), (i, other) in product(enumerate(channels), repeat=2):
        miss_um = matrix @ centre_um(channel.port) + shift_um - centre_um(other.port)
        if (
            channel.mode == other.mode
            and np.abs(miss_um).max() <= slack_um
            and np.allclose(matrix @ outward_vector(channel.port), outward_vector(other.port))
            and matrix[other.wave.major_axis, channel.wave.major_axis]
        ):
            permutation[i, j] = sign_under(channel, matrix)
    return permutation if (np.abs(permutation).sum(axis=0) == 1).all() else None
