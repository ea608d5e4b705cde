"""The kernels against the NumPy oracle, on random scenes that mix every feature."""

import numpy as np
import pytest

from tests.backends import skip_if_emulated
from tests.solver.oracle import Oracle
from yeeflow.raster.media import Couplings, Media, Mixtures, Series
from yeeflow.schemas import rows
from yeeflow.schemas.constants import C0, ETA0, UM
from yeeflow.schemas.grid import Axis, Grid
from yeeflow.schemas.issues import YeeflowError
from yeeflow.solver import backends, devices
from yeeflow.solver.packing.faces import Layers
from yeeflow.solver.packing.pack import Job
from yeeflow.solver.packing.program import Shelf
from yeeflow.solver.packing.taps import Block, Drive
from yeeflow.solver.stepper import Stepper

DL_UM = 0.05
FACES = ["pml", "periodic", "bloch", "pec", "pmc", "absorber", "mirror+", "mirror-"]
MIXTURES = Mixtures(
    permittivity=np.array([1.5, 4.0, 2.0, 3.0, 2.5, np.inf]),
    conductivity_s_per_m=np.array([0, 0, 3e3, 0, 1e3, 0]),
    strength_hz2=np.array([[0, 0], [0, 0], [0, 0], [0, 4e28], [9e28, 2e28], [0, 0]]),
    resonance_hz=np.array([0, 3e14]),
    linewidth_hz=np.array([2e13, 1e13]),
)


def random_axis(rng, graded, name, face, n):
    coords = None
    if n > 1 and face != "absorber" and rng.random() < graded:
        coords = tuple(np.r_[0, (DL_UM * rng.uniform(1, 1.5, n - 1)).cumsum()])
    boundary = "pml" if face.startswith("mirror") else face
    mirror = {"mirror+": 1, "mirror-": -1}.get(face, 0)
    layers = int(rng.integers(2, n // 2)) if boundary in ("pml", "absorber") else 0
    return Axis(
        name, n, DL_UM, coords, boundary, mirror, layers, rng.normal() * 3 * (face == "bloch")
    )


def random_job(rng, faces, sizes, components, graded=0.4):
    named = zip("xyz", faces, sizes, strict=True)
    axes = tuple(random_axis(rng, graded, *args) for args in named)
    grid = Grid(axes, 0.45 * DL_UM * UM / C0, 1000)
    shape = np.array(grid.sample_shape)

    def cells(count):
        return rng.integers(grid.shape, size=(count, 3))

    kinds = tuple(rng.integers(5, size=shape) * (rng.random(shape) < 0.1) for _ in range(3))
    component, split = rng.choice([c for c in components if c < 3], 40), cells(40)
    for c, cell in zip(component, split, strict=True):
        kinds[c][tuple(cell)] = 1
    series = Series(
        *(np.concatenate([x, x]) for x in (component, split)),
        np.full(80, 0.2),
        rng.integers(5, size=80),
    )

    # Each pair touches a common node: a sample's own, or the one above it.
    pairs = np.array(
        [rng.permutation([c for c in components if c < 3] * 2)[:2] for _ in range(300)]
    )
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    target, steps = (
        cells(len(pairs)),
        np.eye(3, dtype=int)[pairs] * rng.integers(2, size=(len(pairs), 2, 1)),
    )
    source = target + steps[:, 0] - steps[:, 1]
    inside = (((source >= 0) & (source < shape)) | [a.wraps for a in axes]).all(axis=1)
    columns = pairs[:, 0], target, pairs[:, 1], source, rng.uniform(-0.01, 0.01, len(pairs))
    couplings = Couplings(*(column[inside] for column in columns))

    is_complex = any(axis.bloch_k_per_um for axis in axes)
    drives = [
        Drive(
            c,
            cells(30),
            rng.integers(2, size=30),
            rng.normal(size=30) + 1j * is_complex * rng.normal(size=30),
        )
        for c in components
    ]
    everything = [Block(c, tuple(map(range, grid.shape))) for c in range(6)]
    strided = [Block(c, tuple(range(n // 3, n, 2) for n in grid.shape)) for c in range(6)]
    media = Media(kinds, MIXTURES, series, couplings)
    return Job(grid, Layers(3, 3, 500, 1.5, 2.5), media, drives, 2, strided, everything)


def assert_matches_oracle(job, device, rng):
    stepper, oracle = Stepper(job, devices.start(device)), Oracle(job)
    scale = [stepper.unit(c) * (ETA0 if c >= 3 else 1) for c in range(6)]
    for count in (1, 13, 22):
        waves, sampled = rng.normal(size=(count, 2)), np.arange(count) == count // 2
        probed, samples = stepper.advance(waves, sampled)
        history = []
        for line in waves:
            oracle.step(line)
            history.append(oracle.fields.copy())
        history = np.array(history)
        tolerance = 3e-6 * np.abs(history).max()  # float32 rounding over a few dozen steps
        for c in range(6):
            for tape, lines, block, exact in [
                (stepper.probes, probed, job.probed[c], history),
                (stepper.samples, samples, job.sampled[c], history[sampled]),
            ]:
                parts = tape.read(lines, block).transpose(0, 2, 1)
                got = tape.unflatten(parts @ [1, 1j][: parts.shape[2]], block) * scale[c]
                assert (
                    np.abs(got - exact[(slice(None), c, *np.ix_(*block.ranges))]).max() < tolerance
                )
    final = np.array(stepper.fields(list(range(6)))) * np.reshape(scale, (6, 1, 1, 1))
    nx, ny, nz = job.grid.shape
    assert np.abs(final - oracle.fields.real[:, :nx, :ny, :nz]).max() < tolerance
    largest = max(np.abs(oracle.fields.real).max(), np.abs(oracle.fields.imag).max())
    assert stepper.level().amplitude * scale[0] == pytest.approx(largest, rel=1e-5)


@pytest.fixture(params=[0, 1], ids=["one tile", "small tiles"])
def tiles(request, device, monkeypatch):
    if request.param and device != "cpu":
        pytest.skip("only CPUs tile")
    if request.param:
        monkeypatch.setattr(backends, "TILE_BYTES", 3000)
        monkeypatch.setattr(backends, "SMALLEST_TILE_BYTES", 1)
        monkeypatch.setattr(rows, "PIECE_CELLS", 14)


@pytest.mark.parametrize("seed", range(16))
def test_3d_matches_the_oracle(device, tiles, seed):
    if seed >= 5:
        skip_if_emulated(device)
    rng = np.random.default_rng(seed)
    faces = [FACES[seed % 8], *rng.choice(FACES, 2)]
    sizes = rng.permutation(
        [int(rng.integers(7, 13)), int(rng.integers(7, 13)), rng.choice([15, 16, 17, 37])]
    )
    assert_matches_oracle(random_job(rng, faces, sizes.tolist(), range(6)), device, rng)


@pytest.mark.parametrize("along", ["lanes", "rows"])
@pytest.mark.parametrize("face", FACES)
def test_even_cells_match_the_oracle(tiles, device, face, along):
    """A CPU then leaves out the metric, which layers and magnetic walls must put back."""
    skip_if_emulated(device)
    rng = np.random.default_rng(FACES.index(face))
    faces = [face, face, "pml"] if along == "rows" else ["pml", "pml", face]
    assert_matches_oracle(random_job(rng, faces, [9, 10, 43], range(6), 0), device, rng)


@pytest.mark.parametrize(
    ("faces", "sizes", "components"),
    [
        (["periodic", "pml", "periodic"], [21, 40, 1], [0, 1, 5]),
        (["pml", "periodic", "periodic"], [19, 1, 32], [1, 3]),
        (["periodic", "pmc", "absorber"], [1, 18, 33], range(6)),
        (["bloch", "bloch", "pml"], [14, 1, 45], range(6)),
        (["bloch", "bloch", "pml"], [1, 1, 70], range(6)),
        (["periodic", "periodic", "pml"], [1, 1, 70], [0]),
        (["periodic", "periodic", "periodic"], [2, 3, 20], range(6)),
        (["periodic", "periodic", "periodic"], [1, 1, 75], [0]),
        (["bloch", "bloch", "bloch"], [1, 1, 49], range(6)),
        (["bloch", "bloch", "bloch"], [9, 1, 61], range(6)),
        (["pml", "periodic", "periodic"], [9, 64, 1], [0, 1, 5]),
        (["mirror+", "pmc", "periodic"], [10, 48, 1], [0, 1, 5]),
    ],
)
@pytest.mark.parametrize("graded", [0, 0.7])
def test_flat_and_thin_grids_match_the_oracle(device, tiles, faces, sizes, components, graded):
    rng = np.random.default_rng(sum(sizes))
    assert_matches_oracle(random_job(rng, faces, sizes, components, graded), device, rng)


def test_kernels_stay_apart_when_the_user_turns_taichis_cache_off(monkeypatch):
    monkeypatch.setenv("TI_OFFLINE_CACHE", "0")
    devices._started.clear()
    rng = np.random.default_rng(0)
    for components in ([0, 1, 5], [2, 3, 4]):
        job = random_job(rng, ["periodic", "pml", "periodic"], [21, 40, 1], components)
        assert_matches_oracle(job, "cpu", rng)


def test_a_table_that_outgrows_its_addresses_is_refused():
    table = Shelf(np.float32, 8)
    table.reserve(2**30)
    with pytest.raises(YeeflowError, match="engine-rejected"):
        table.reserve(2**30)
