import contextlib

import numpy as np
import pytest

from tests.photonics.damage import damaged
from yeeflow.agent_tools import fit_material
from yeeflow.photonics.materials import read_table
from yeeflow.schemas.issues import YeeflowError

PLAIN = "wavelength (nm),n,k\n400,1.52,0.03\n500,1.51,0.02\n800,1.5,0.01\n"
SAME = {
    "plain": PLAIN,
    "semicolons": "Glas;;\r\nλ [µm];n;k\r\n0,4;1,52;0,03\r\n0,5;1,51;0,02\r\n0,8;1,5;0,01\r\n;;",
    "tabs, falling": "100 um film\nlambda_nm\tn\tk\n800\t1.5\t.01\n500\t1.51\t2E-2\n400\t1.52\t.03",
    "spaces": "# Wavelength (um)  n  k\n  0.4  1.52  0.03\n  0.5  1.51  0.02\n  0.8  1.50  0.01",
    "k first": ",k,Refractive index,nm,note\n0,.03,1.52,400,a\n1,.02,1.51,500,\n2,.01,1.5,800,b",
    "quoted": '"nm","n","k"\n"400","1,52","0,03"\n"500","1,51","0,02"\n"800","1,5","0,01"',
    "two blocks": "wl,n\n0.4,1.52\n0.5,1.51\n0.8,1.5\n\nwl,k\n0.4,0.03\n0.5,0.02\n0.8,0.01",
    "row of units": "Wavelength,n,k\nÅ,,\n4000,1.52,0.03\n5000,1.51,0.02\n8000,1.5,0.01",
    "energy": "Energy (eV),n,k\n3.099605,1.52,0.03\n2.479684,1.51,0.02\n1.549802,1.5,0.01",
    "ellipsometer": "Opt. const. of film\nnm\nnk\n400 1.52 0.03\n500 1.51 0.02\n800 1.5 0.01",
}


def saved(folder, text, encoding="utf-8"):
    path = folder / "nk.csv"
    path.write_bytes(text.encode(encoding) if isinstance(text, str) else text)
    return path


def assert_is_the_table(table):
    assert table.range_um == pytest.approx((0.4, 0.8))
    assert table.index([0.45, 0.8]) == pytest.approx([1.515 + 0.025j, 1.5 + 0.01j])


@pytest.mark.parametrize("form", SAME)
def test_a_table_reads_alike_however_it_is_saved(tmp_path, form):
    assert_is_the_table(read_table(saved(tmp_path, SAME[form])))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    text = SAME["semicolons"].replace("λ", "Wellenlänge")
    assert_is_the_table(read_table(saved(tmp_path, text, encoding)))


def test_a_unit_can_be_given(tmp_path):
    assert_is_the_table(read_table(saved(tmp_path, PLAIN.split("\n", 1)[1]), "nm"))


@pytest.mark.parametrize(
    ("text", "unit", "code", "words"),
    [
        ("1.5,2,0\n3,2,0", None, "table-unit-unclear", "1.5 to 3"),  # µm or eV
        ("wavelength,n\n4000,2\n8000,2", None, "table-unit-unclear", "4000"),  # nm or Å
        ("frequency (1/um),n\n0.5,2\n2,3", None, "table-unit-unclear", "0.5 to 2"),
        ("wavenumber (µm⁻¹),n\n0.5,2\n2,3", None, "table-unit-unclear", "0.5 to 2"),
        ("wavelength (A),n\n1800,2\n9000,3", "nm", "table-unit-unclear", "angstrom"),
        (PLAIN, "um", "table-unit-unclear", "nm"),
        (PLAIN, "furlong", "table-unit-unclear", "furlong"),
        (PLAIN.replace("1.51", "1.5l"), None, "table-unreadable", "line 3"),
        (PLAIN.replace("500", "5OO"), None, "table-unreadable", "line 3"),
        (PLAIN.replace("800", "8OO"), None, "table-unreadable", "line 4"),
        (PLAIN.replace("400", "4OO"), None, "table-unreadable", "line 2"),
        (PLAIN.replace(",0.02", ""), None, "table-unreadable", "line 3"),
        (PLAIN.replace("0.02", "-0.02"), None, "table-unreadable", "-0.02"),
        (PLAIN.replace("500", "400"), None, "table-unreadable", "two values"),
        (PLAIN.replace("800", '"1,800"'), None, "table-unreadable", "thousands"),
        (PLAIN.replace("n,k", "eps1,eps2"), None, "table-unreadable", "columns"),
        ("nm,n,k\n400,1,52,0,03\n500,1,51,0,02", None, "table-unreadable", "columns"),
        (PLAIN.replace("n,k", "n,dn"), None, "table-unreadable", "columns"),
        (PLAIN.replace("400", "#N/A"), None, "table-unreadable", "line 2"),
        ("nm;n\n900;1,5\n1.250;1,4", None, "table-unreadable", "thousands"),
        ("", None, "table-unreadable", "no rows"),
    ],
)
def test_what_is_open_to_doubt_is_refused(tmp_path, text, unit, code, words):
    with pytest.raises(YeeflowError) as caught:
        read_table(saved(tmp_path, text), unit)
    assert caught.value.issue.id == code and words in caught.value.issue.message


def test_a_table_is_fitted_over_its_whole_range(tmp_path):
    fit = fit_material(table_path=saved(tmp_path, PLAIN))
    assert fit.band_um == (0.4, 0.8) and fit.source == "nk.csv, read in nm"
    assert max(fit.error_n, fit.error_k) < 0.005


@pytest.mark.parametrize("form", ["semicolons", "two blocks", "spaces", "quoted"])
def test_damage_draws_only_coded_errors(tmp_path, form):
    for data in damaged(SAME[form].encode(), form):
        with contextlib.suppress(YeeflowError):
            table = read_table(saved(tmp_path, data))
            assert np.isfinite(table.index(table.range_um)).all()
