"""Changes to a scene that must not change its media."""

import copy
import math

import numpy as np
import pytest

from tests.raster.scenes import (
    DRUDE,
    LORENTZ,
    box,
    cylinder,
    eps_of,
    lopsided,
    media_of,
    permittivity,
    polygon,
    spec,
    sphere,
)

METHODS = [None, "volume", "contour", "contour_diag"]
SIZE = (1.0, 1.2, 0.8)


def same(a, b):
    np.testing.assert_allclose(a, b, rtol=1e-7)  # shares under 1e-9 are dropped, times the contrast


def moved(structures, order=(0, 1, 2), sign=(1, 1, 1), shift=(0, 0, 0)):
    """The scene whose coordinate a is sign[a] times the old one on order[a], plus shift[a]."""
    order, sign, shift = list(order), np.array(sign), np.array(shift)
    structures = copy.deepcopy(structures)
    for g in (s["geometry"] for s in structures):
        if "center_um" in g:
            g["center_um"] = (np.array(g["center_um"])[order] * sign + shift).tolist()
        if "size_um" in g:
            g["size_um"] = [g["size_um"][a] for a in order]
        if "axis" not in g:
            continue
        old = "xyz".index(g["axis"])
        new = order.index(old)
        g["axis"], plane = "xyz"[new], [a for a in range(3) if a != new]

        def turned(points, old=old, plane=plane):
            return (np.insert(points, old, 0, axis=1)[:, order] * sign)[:, plane]

        if "vertices_um" in g:
            g["vertices_um"] = (turned(g["vertices_um"]) + shift[plane]).tolist()
            g["slab_bounds_um"] = sorted(np.multiply(g["slab_bounds_um"], sign[new]) + shift[new])
            g["sidewall_angle"] = g.get("sidewall_angle", 0.0) * float(sign[new])
        if "angle_start" in g:
            half = (g["angle_stop"] - g["angle_start"]) / 2
            middle = g["angle_start"] + half
            u, v = turned([[math.cos(middle), math.sin(middle)]])[0]
            g["angle_start"], g["angle_stop"] = math.atan2(v, u) - half, math.atan2(v, u) + half
    return structures


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("order", [(1, 2, 0), (1, 0, 2), (0, 2, 1)])
def test_permuting_axes(method, order):
    eps = eps_of(moved(lopsided(), order), size=[SIZE[a] for a in order], method=method)
    same(eps, eps_of(lopsided(), method=method)[list(order)].transpose(0, *np.add(order, 1)))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("axis", range(3))
def test_mirroring(method, axis):
    flip = np.arange(3) == axis
    eps = eps_of(moved(lopsided(), sign=1 - 2 * flip, shift=flip * SIZE), method=method)
    for c, original in enumerate(eps_of(lopsided(), method=method)):
        same(eps[c], np.roll(np.flip(original, axis), c != axis, axis))


@pytest.mark.parametrize("method", METHODS)
def test_shifting_a_periodic_cell(method):
    scene, cells = lopsided(), np.array([9, 14, 0])
    images = [
        moved([s], shift=cells * 0.05 - np.multiply((i, j, 0), SIZE))[0]
        for s in scene
        for i in (0, 1)
        for j in (0, 1)
    ]
    same(eps_of(images, method=method), np.roll(eps_of(scene, method=method), cells, (1, 2, 3)))


@pytest.mark.parametrize("method", METHODS)
def test_a_box_that_touches_a_periodic_face(method):
    inner = [box((0.3, 0.2, 0.1), (0.6, 0.525, 0.43), LORENTZ)]
    for cells in (8, -6):
        shifted = eps_of(moved(inner, shift=(cells * 0.05, 0, 0)), method=method)
        same(shifted, np.roll(eps_of(inner, method=method), cells, 1))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("mirror", [-1, 1])
def test_a_mirror_gives_half_of_the_full_domain(method, mirror):
    scene = [
        sphere((0, 0.3, 0.4), 0.22, 12.0),
        box((-0.31, 0.6, 0.1), (0.31, 0.73, 0.52)),
        polygon([(-0.3, 0.8), (0.3, 0.8), (0, 1.11)], (0.2, 0.63), 6.0),
    ]
    faces = ["pmc", "pec", "pec"]
    half = eps_of(scene, size=(0.45, 1.2, 0.8), method=method, faces=faces, symmetry=[mirror, 0, 0])
    full = eps_of(
        moved(scene, shift=(0.45, 0, 0)), size=(0.9, 1.2, 0.8), method=method, faces=faces
    )
    same(half, full[:, 9:])


def test_touching_shapes_of_one_medium_have_no_seam():
    whole = eps_of([box((0.11, 0.21, 0.13), (0.83, 0.62, 0.44))])
    left = box((0.11, 0.21, 0.13), (0.512, 0.62, 0.44))
    same(eps_of([left, box((0.512, 0.21, 0.13), (0.83, 0.62, 0.44))]), whole)
    corners = [(0.512, 0.21), (0.83, 0.21), (0.83, 0.62), (0.512, 0.62)]
    same(eps_of([left, polygon(corners, (0.13, 0.44))]), whole)


def test_the_order_of_shapes_that_do_not_overlap():
    scene = [
        box((-1, -1, -1), (2, 2, 0.21), 2.0),
        cylinder((0.3, 0.3, 0.36), 0.2, 0.3, 12.0),
        cylinder((0.3, 0.3, 0.36), 0.26, 0.3, 3.0, inner_radius_um=0.2),
        sphere((0.72, 0.3, 0.37), 0.16, LORENTZ),
        polygon([(0.1, 0.7), (0.8, 0.7), (0.43, 0.91)], (0.21, 0.5), 5.0),
        polygon([(0.8, 0.7), (0.8, 1.1), (0.43, 0.91)], (0.21, 0.47), 7.0),
    ]
    same(eps_of(scene[::-1]), eps_of(scene))


@pytest.mark.parametrize("region", [((7, 8), None, None), ((0, 5), (11, 24), (3, 9))])
def test_a_region_is_a_slice_of_the_whole(region):
    document = spec([box((-1, -1, -1), (2, 2, 0.22), LORENTZ), *lopsided()])
    window = (slice(None), *(slice(*r) if r else slice(None) for r in region))
    same(permittivity(media_of(document, region=region)), permittivity(media_of(document))[window])


def random_scene(rng):
    """Shapes well inside the cell, some with faces and vertices on samples or voxel edges."""
    scene = []
    for kind in rng.integers(0, 6, 4):
        grain = rng.choice([0.025, 1e-6])
        centre = np.round(rng.uniform(0.35, 0.45, 3) / grain) * grain
        half = np.round(rng.uniform(0.05, 0.25, 3) / grain) * grain
        medium, axis = [2.0, 12.0, 1.0, LORENTZ, DRUDE][rng.integers(5)], "xyz"[rng.integers(3)]
        vertices = np.round(rng.uniform(0.15, 0.65, (4, 2)) / grain) * grain
        bounds, sector = (0.4 - half[0], 0.4 + half[1]), {"angle_start": 0, "angle_stop": math.pi}
        scene.append(
            [
                box(centre - half, centre + half, medium),
                sphere(centre, half[0], medium),
                cylinder(centre, half[0], half[1], medium, axis),
                cylinder(centre, half[0], half[1], medium, axis, inner_radius_um=0.02, **sector),
                polygon(vertices, bounds, medium, axis),
                polygon(vertices, bounds, medium, axis, sidewall_angle=0.2),
            ][kind]
        )
    return scene


def fingerprint(structures):
    """The media, and the sum of each sample's couplings in size."""
    media = media_of(spec(structures, (0.8, 0.8, 0.8), method="tensor_full"))
    eps, c = permittivity(media), media.couplings
    coupled = np.ones(eps.shape)
    np.add.at(coupled, (c.target_component, *c.target_cell.T), np.abs(c.value))
    return np.array([eps, coupled])


@pytest.mark.parametrize("seed", range(30))
def test_random_scenes_shifted_and_turned(seed):
    rng = np.random.default_rng(seed)
    scene, cells, order = random_scene(rng), rng.integers(5, 12, 3), rng.permutation(3)
    shifts = cells * 0.05 - 0.8 * np.array(list(np.ndindex(2, 2, 2)))
    images = [moved([s], order, shift=shift)[0] for s in scene for shift in shifts]
    turned = fingerprint(scene)[:, order].transpose(0, 1, *(order + 2))
    same(fingerprint(images), np.roll(turned, cells, (2, 3, 4)))
