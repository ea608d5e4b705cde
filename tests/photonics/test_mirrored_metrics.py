"""A mirror only saves work: each metric keeps the value that it has in the whole domain."""

import pytest

from tests.photonics.measuring import values
from yeeflow import YeeflowError
from yeeflow.photonics.layout import lay_out

MIRROR = {"mirrors": {"x": "magnetic"}}
FLAT = {"dimensions": 2, "band": "1 um", "numerics": {"cells_per_wavelength": 10}}
LIT = FLAT | {"sources": [{"type": "plane_wave", "direction": "+y", "polarization": "Ez"}]}
LOSSY = {"index": 2, "conductivity": "2e4 S/m"}
SAME = 2e-4  # the stop rule leaves 1e-4 on each spectrum
CELL = {"domain": {"x": "1.2 um"}, "boundaries": {"x": "periodic"}}


def dipole(x_um, polarization):
    return {"type": "dipole", "center": f"[{x_um}, 0] um", "polarization": polarization}


def bar(name, low_um, high_um):
    place = {"x": f"[{low_um}, {high_um}] um", "y": "[-0.1, 0.1] um"}
    return {"name": name, "type": "box", "material": LOSSY, **place}


def heat(name):
    return {"kind": "absorption", "structure": name, "normalize": "intensity"}


def test_dipoles_far_from_a_mirror_emit_together_with_their_images():
    dipoles = [dipole(x, "Ez") for x in (2, -2)]
    emitted = {"kind": "emission", "quantity": "power"}
    whole = values(FLAT | {"sources": dipoles}, emitted)
    assert values(FLAT | MIRROR | {"sources": dipoles[:1]}, emitted) == pytest.approx(whole, SAME)


def test_an_object_absorbs_without_its_image_and_a_group_with_all_its_parts():
    far = {"name": "far", "type": "group", "objects": [bar(None, -2.2, -2), bar(None, 2, 2.2)]}
    near = [bar("left", -0.6, -0.4), bar("middle", -0.1, 0.1), bar("right", 0.4, 0.6)]
    scene = LIT | {"objects": [far, *near]}
    for name in ("right", "middle", "far", None):
        whole = values(scene, heat(name))
        assert values(scene | MIRROR, heat(name)) == pytest.approx(whole, SAME), name
    with pytest.raises(YeeflowError, match="behind the x mirror"):
        values(scene | MIRROR, heat("left"))


def test_objects_that_meet_on_a_mirror_absorb_half_each():
    scene = LIT | MIRROR | {"objects": [bar("left", -0.3, 0), bar("right", 0, 0.3)]}
    assert values(scene, heat("right")) == pytest.approx(values(scene, heat(None)) / 2, SAME)


def test_a_flux_window_that_would_count_its_image_is_refused():
    half = {"name": "T", "type": "flux", "axis": "y", "position": "1 um", "x": [0, "1 um"]}
    with pytest.raises(YeeflowError, match="count its image"):
        lay_out(LIT | MIRROR | {"monitors": [half]})


def test_a_field_is_not_averaged_over_a_region_that_the_mirror_would_change():
    region = {"name": "E", "type": "field", "x": "[-0.6, 0.3] um"}
    with pytest.raises(YeeflowError, match="off its centre"):
        values(LIT | MIRROR | {"monitors": [region]}, {"kind": "field", "monitor": "E"})


def test_a_field_is_not_averaged_over_a_region_that_a_periodic_face_would_cut():
    def mean(x):
        monitors = [{"name": "E", "type": "field", "x": x, "y": "[-0.2, 0.2] um"}]
        cell = LIT | CELL | {"objects": [bar("edge", 0.45, 0.75)], "monitors": monitors}
        return values(cell, {"kind": "field", "monitor": "E", "over": "mean"})

    assert mean("[-9, 9] um") == mean("[-0.6, 0.6] um")
    with pytest.raises(YeeflowError, match="cut at a face of the periodic cell"):
        mean("[0.3, 0.8] um")


@pytest.mark.parametrize("polarization", ["Ex", "Hy"])
def test_a_dipole_between_samples_on_a_mirror_is_spread_as_in_the_whole(polarization):
    halves = [bar("left", -0.6, 0), bar("right", 0, 0.6)]  # so both meshes have a node at 0
    scene = FLAT | {"objects": halves, "sources": [dipole(0, polarization)]}
    heated = {"kind": "absorption"}
    half = values(scene | {"mirrors": {"x": "electric"}}, heated)
    assert half == pytest.approx(values(scene, heated), SAME)


@pytest.mark.parametrize(("polarization", "kind"), [("Ex", "magnetic"), ("Ez", "electric")])
def test_a_dipole_that_its_image_would_cancel_is_refused(polarization, kind):
    for x_um in (0, 0.6):
        with pytest.raises(YeeflowError, match="cancelled by its image"):
            lay_out(FLAT | CELL | {"sources": [dipole(x_um, polarization)], "mirrors": {"x": kind}})


def test_a_dipole_on_the_face_of_a_periodic_cell_is_one_a_period():
    above = {"name": "T", "type": "flux", "axis": "y", "position": "0.5 um"}
    cell, flux = FLAT | CELL | {"monitors": [above]}, {"kind": "flux", "terms": {"T": 1}}
    on_face, centred = (
        values(cell | MIRROR | {"sources": [dipole(x, "Ez")]}, flux) for x in (0.6, 0)
    )
    assert on_face == pytest.approx(centred, SAME)


@pytest.mark.parametrize(
    "metric",
    [
        heat("edge"),
        {"kind": "field", "monitor": "E", "over": "mean"},
        {"kind": "diffraction", "order": [1, 0], "quantity": "phase"},
    ],
    ids=lambda metric: metric["kind"],
)
def test_a_mirrored_periodic_cell_counts_up_to_its_face(metric):
    region = {"name": "E", "type": "field", "x": "[-0.6, 0.6] um", "y": "[-0.2, 0.2] um"}
    cell = LIT | CELL | {"objects": [bar("edge", 0.45, 0.75)], "monitors": [region]}
    # The field on the face is extrapolated, to (k·dl)⁴.
    assert values(cell | MIRROR, metric) == pytest.approx(values(cell, metric), 2e-3)


def test_a_periodic_cell_whose_period_a_mirror_would_double_is_refused():
    with pytest.raises(YeeflowError, match="Centre it on 0"):
        lay_out(LIT | CELL | MIRROR | {"domain": {"x": "[0, 1.2] um"}})
