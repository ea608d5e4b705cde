"""The operator from D to E, off-diagonal terms included."""

import numpy as np
import pytest
from scipy import sparse

from tests.raster.scenes import (
    LORENTZ,
    box,
    cylinder,
    media_of,
    permittivity,
    polygon,
    spec,
    sphere,
)
from yeeflow.raster.tilted import ROOMY_COURANT
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.spec import load_simulation

SIZE = (0.45, 0.4, 0.35)
GRADED = {
    "type": "graded",
    "dl_um": 0.05,
    "coords": {"x": [0, 0.05, 0.08, 0.17, 0.2, 0.27, 0.3, 0.35]},
}


def operator(media, freq_hz):
    inverse = (1 / permittivity(media, freq_hz)).real
    c = media.couplings
    target = np.ravel_multi_index((c.target_component, *c.target_cell.T), inverse.shape)
    source = np.ravel_multi_index((c.source_component, *c.source_cell.T), inverse.shape, "wrap")
    return sparse.coo_array((c.value, (target, source)), (inverse.size,) * 2) + sparse.diags_array(
        inverse.ravel()
    )


def volumes(document):
    x, y, z = Grid.of(load_simulation(document)).axes
    widths = [
        [a.widths_um if a is own else a.dual_widths_um for a in (x, y, z)] for own in (x, y, z)
    ]
    return np.array([np.einsum("i,j,k", *w) for w in widths]).ravel()


@pytest.mark.parametrize("medium", [4.0, 80.0, 1000.0, LORENTZ])
@pytest.mark.parametrize("grid", [{}, {"grid": GRADED}])
def test_operator_is_symmetric_positive_and_no_faster_than_vacuum(medium, grid):
    scene = [
        sphere((0.21, 0.02, 0.16), 0.13, medium),
        sphere((0.21, 0.42, 0.16), 0.13, medium),
        polygon([(0.02, 0.1), (0.4, 0.17), (0.2, 0.33)], (0.1, 0.27), medium, sidewall_angle=0.3),
        cylinder((0.3, 0.2, 0.2), 0.06, 1, 1.0, axis="y"),
    ]
    document = spec(scene, SIZE, method="tensor_full", **grid)
    media = media_of(document)
    assert len(media.couplings.value) > 500
    root = np.sqrt(volumes(document))
    matrix = root[:, None] * operator(media, 1.0).toarray() / root
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-12)  # rounding
    coupled = np.count_nonzero(matrix, axis=0) > 1
    eigenvalues = np.linalg.eigvalsh(matrix[np.ix_(coupled, coupled)])
    assert eigenvalues[0] > 0
    assert eigenvalues[-1] < 1 + 1e-9  # rounding


def test_boxes_need_no_couplings():
    scene = [box((0.11, 0.12, 0.13), (0.33, 0.31, 0.27), 12.0)]
    assert not len(media_of(spec(scene, SIZE, method="contour_full")).couplings.value)


def test_coupled_dispersive_samples_are_in_series():
    media = media_of(spec([sphere((0.2, 0.2, 0.2), 0.13, LORENTZ)], SIZE, method="tensor_full"))
    c, s = media.couplings, media.series
    assert len(c.value)
    coupled = {*map(tuple, np.column_stack([c.target_component, c.target_cell]).tolist())}
    assert coupled <= {*map(tuple, np.column_stack([s.component, s.cell]).tolist())}


@pytest.mark.parametrize(("face", "reach"), [("pml", 0), ("absorber", 9)])
def test_a_rod_keeps_its_couplings_in_a_pml_but_not_in_an_absorber(face, reach):
    scene = [cylinder((0.2, 0.2, 0), 0.13, 10)]
    faces = ["periodic", "periodic", face]
    document = spec(scene, (0.4, 0.4, 2), method="tensor_full", faces=faces, absorber_num_layers=12)
    assert media_of(document).couplings.target_cell[:, 2].min() == reach


@pytest.mark.parametrize("mirror", [-1, 1])
def test_couplings_under_a_mirror_are_those_of_the_full_domain(mirror):
    def terms(centre, length, start, **more):
        scene = [sphere((centre, 0.21, 0.17), 0.14, 12.0)]
        faces = ["pec", "periodic", "periodic"]
        document = spec(scene, (length, 0.4, 0.35), method="tensor_full", faces=faces, **more)
        c = media_of(document).couplings
        cells = c.target_cell - [start, 0, 0], c.source_cell - [start, 0, 0]
        rows = np.column_stack([c.target_component, cells[0], c.source_component, cells[1]])
        return {tuple(r): v for r, v in zip(rows.tolist(), c.value, strict=True) if r[1] >= 0}

    half = terms(0.0, 0.25, 0, symmetry=[mirror, 0, 0])
    assert half == pytest.approx(terms(0.25, 0.5, 5), abs=1e-10)  # rounding


@pytest.mark.parametrize("courant", [ROOMY_COURANT, 0.5])
def test_a_short_step_makes_room_for_the_couplings_of_a_strong_pole(courant):
    medium = {"permittivity": 1.5, "poles": [{"resonance_frequency_hz": 7e14, "delta_eps": 8}]}
    constant = 1.5 + 8 / (1 - (2 / 7) ** 2)

    def rasterised(medium, courant):
        document = spec([sphere((0.21, 0.2, 0.16), 0.13, medium)], SIZE, method="tensor_full")
        document["run"] |= {"courant": courant}
        return media_of(document), Grid.of(load_simulation(document)).dt_s

    (media, dt_s), (cut, _) = rasterised(medium, courant), rasterised(medium, 0.99)
    whole = abs(rasterised(constant, 0.1)[0].couplings.value).sum()
    assert abs(cut.couplings.value).sum() < 0.8 * whole
    assert abs(media.couplings.value).sum() > 0.95 * whole  # the floor takes a little
    fastest = sparse.linalg.eigsh(operator(media, 1 / (np.pi * dt_s)), 1, which="LA")[0][0]
    assert fastest * courant**2 < 1
