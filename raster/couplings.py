"""Off-diagonal terms that are symmetric, positive definite and within the Courant bound.

Each of the eight octants round a node has one sample of each component, and a 3 × 3 tensor with
their diagonal terms. The operator is the sum of these tensors, weighted by volume, so bounds on
their eigenvalues hold for the whole (Werner, Bauer and Cary, J. Comput. Phys. 255, 436).

The four pairs of two components at a node share the sum of their off-diagonal Kottke terms, which
is what cancels the first-order error. Each takes the more of it the more both its voxels are
cut, which is where the bounds leave room. An octant that still breaks a bound is scaled down.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from yeeflow.raster.contents import NEGLIGIBLE
from yeeflow.raster.lattice import Lattice, Line
from yeeflow.raster.media import Couplings
from yeeflow.raster.tilted import Tilted
from yeeflow.schemas.arrays import Floats, Ints

PAIRS = ((1, 2), (0, 2), (0, 1))  # the components across each axis
SAFETY = 0.95  # of the coupling that would make an octant's tensor singular
MAX_GAIN = 4  # so that a pair of barely cut voxels takes barely anything
FADE_CELLS = 4
BATCH = 20_000
Terms = tuple[Ints, Ints, Ints, Ints, Floats]  # the fields of `Couplings`


def couple(lattice: Lattice, batches: Sequence[Tilted]) -> Couplings:
    none, nowhere = np.zeros(0, np.int8), np.zeros((0, 3), np.int32)
    terms: list[Terms] = [(none, nowhere, none, nowhere, np.zeros(0))]
    if any(len(batch.key) for batch in batches):
        tilted = Tilted(*(np.concatenate(field, axis=-1) for field in zip(*batches, strict=True)))
        nodes = _nodes(lattice, tilted.key)
        for batch in np.array_split(nodes, len(nodes) // BATCH + 1):
            terms += _terms(lattice, tilted, batch)
    return Couplings(*(np.concatenate(column) for column in zip(*terms, strict=True)))


def _wraps(line: Line) -> bool:
    return line.axis.wraps and int(line.count.sum()) == line.axis.n


def _nodes(lattice: Lattice, keys: Ints) -> Ints:
    """The nodes at either end of the samples' edges, each as the key of its Ex."""
    component, cell = lattice.split(keys)
    above = (cell + (np.arange(3)[:, None] == component)) % np.array(lattice.shape)[:, None]
    return np.union1d(keys - component, lattice.key(0, list(above)))


def _neighbours(lattice: Lattice, tilted: Tilted, node: Ints) -> tuple[Ints, Floats]:
    """Where in `tilted` the samples below and above each node are, and 1 if they are there.

    Both are (component, side, nodes). On a wall or a mirror the two sides cancel.
    """
    keys, present = np.empty((3, 2, node.shape[1]), int), np.ones((3, 2, node.shape[1]), bool)
    for a, line in enumerate(lattice.lines):
        below = node.copy()
        below[a] = (node[a] - 1) % len(line.first)
        keys[a] = lattice.key(a, list(below)), lattice.key(a, list(node))
        if not _wraps(line):
            present[a] = (node[a] > 0) & (line.first[node[a]] < line.axis.n)
    index = np.minimum(tilted.key.searchsorted(keys), len(tilted.key) - 1)
    return index, (present & (tilted.key[index] == keys)).astype(float)


def _side_shares(line: Line, node: Ints) -> Floats:
    """The shares (2, nodes) of a node's dual cell that lie below and above it."""
    cells, axis = line.first[node] + np.array([[-1], [0]]), line.axis
    widths = axis.widths_um.take(cells, mode="wrap" if axis.wraps else "clip")
    return np.asarray(widths / widths.sum(axis=0))


def _by_octant(sided: Floats) -> list[Floats]:
    """From (axis, side, nodes) to one array for each axis that broadcasts to (2, 2, 2, nodes)."""
    return [sided[0][:, None, None], sided[1][None, :, None], sided[2][None, None]]


def _largest_eigenvalue(couplings: Sequence[Floats], scale: Sequence[Floats]) -> Floats:
    """Of the matrix with a zero diagonal and the entries coupling / sqrt(scale·scale)."""
    a, b, c = (
        value / np.sqrt(scale[i] * scale[j] + 1e-30)
        for value, (i, j) in zip(couplings, PAIRS, strict=True)
    )
    size = np.sqrt((a * a + b * b + c * c) / 3) + 1e-30
    return np.asarray(2 * size * np.cos(np.arccos(np.clip(a * b * c / size**3, -1, 1)) / 3))


def _pair_values(tilted: Tilted, index: Ints, present: Floats, shares: Floats) -> list[Floats]:
    """For each of PAIRS, the off-diagonal term between its (side, side, nodes)."""
    share, root = _by_octant(shares), _by_octant(np.sqrt(tilted.contrast[index]) * present)
    rows = [_by_octant(row[index] * present) for row in tilted.off_diagonal]
    wanted = []
    for i, j in PAIRS:
        area, weight = share[i] * share[j], root[i] * root[j]
        total = (area * (rows[j][i] + rows[i][j])).sum(axis=(0, 1, 2)) / 2
        gain = total / ((area * weight).sum(axis=(0, 1, 2)) + 1e-30)
        wanted.append(weight * np.clip(gain, -MAX_GAIN, MAX_GAIN))
    below = _largest_eigenvalue([-w for w in wanted], _by_octant(tilted.floor[index])) / SAFETY
    above = _largest_eigenvalue(wanted, _by_octant(tilted.headroom[index]))
    scale = 1 / np.maximum(np.maximum(below, above), 1)
    return [(value * scale * share[a]).sum(axis=a) for a, value in enumerate(wanted)]


def _fades(lattice: Lattice, node: Ints, dispersive: Floats) -> Floats:
    """What is left (3, nodes) of the couplings of each of PAIRS in absorbing layers.

    A PML is safe with couplings that lie in its own plane, and a guide that enters it keeps them.
    """
    fades = np.ones(node.shape)
    for a, line in enumerate(lattice.lines):
        axis = line.axis
        if not axis.layers:
            continue
        low, high = axis.interior
        depth = np.maximum(node[a] - high, -axis.n if axis.mirror else low - node[a])
        fade = np.clip(1 - depth / FADE_CELLS, 0, 1)
        if axis.boundary == "absorber":
            fades *= np.where(dispersive > 0, depth < 0, fade)
        else:
            fades[list(PAIRS[a])] *= fade
    return fades


def _terms(lattice: Lattice, tilted: Tilted, keys: Ints) -> Iterator[Terms]:
    lines, kept = lattice.lines, lattice.split(keys)[1]
    index, present = _neighbours(lattice, tilted, kept)
    shares = np.array([_side_shares(line, k) for line, k in zip(lines, kept, strict=True)])
    values = _pair_values(tilted, index, present, shares)
    which, _, node = lattice.samples(keys)
    fades = _fades(lattice, node, (tilted.dispersive[index] * present).sum(axis=(0, 1))[which])
    node = (node.T - [line.first[0] for line in lines]).astype(np.int32)
    for (i, j), value, fade in zip(PAIRS, values, fades, strict=True):
        value = value.take(which, axis=2) * fade
        *sides, at = np.nonzero(np.abs(value) > NEGLIGIBLE)
        value, side = value[*sides, at], dict(zip((i, j), sides, strict=True))
        for to, by in ((i, j), (j, i)):
            target, source = node[at], node[at]
            target[:, to] += side[to] - 1
            source[:, by] += side[by] - 1
            turn = (target[:, to] < 0) * lines[to].axis.n
            target[:, to] += turn
            source[:, to] += turn
            weight = shares[by, side[by], which[at]] / 2
            components = [np.full(len(at), c, np.int8) for c in (to, by)]
            yield components[0], target, components[1], source, value * weight
