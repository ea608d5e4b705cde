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


def bar(name, low_um, high_um):
    place = {"x": f"[{low_um}, {high_um}] um", "y": "[-0.1, 0.1] um"}
    return {"name": name, "type": "box", "material": LOSSY, **place}


def heat(name):
    return {"kind": "absorption", "structure": name, "normalize": "intensity"}


def test_dipoles_far_from_a_mirror_emit_together_with_their_images():
    dipoles = [{"type": "dipole", "center": f"[{x}, 0] um", "polarization": "Ez"} for x in (2, -2)]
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
