import numpy as np
import pytest

from benchmarks.devices import exact
from tests.photonics.measuring import measured, read, values
from tests.physics.scenes import (
    box,
    dipole,
    flux,
    guide_mode,
    phasor,
    plane_wave,
    slab,
    spec,
    sphere,
    tfsf,
)
from yeeflow import YeeflowError
from yeeflow.schemas.constants import EPS0

C0_UM = 299_792_458e6
FREQS_HZ = [1.9e14, 2.1e14]
FAR = {"kind": "far_field", "freqs_hz": FREQS_HZ}
EMITTED = {"kind": "emission", "quantity": "power", "freqs_hz": FREQS_HZ}
KEYS = {"pml_num_layers": 8, "subpixel": True, "run": {"run_time_s": 5e-13}}
TILTED = [dipole([1.4, 1.5, 1.6], "Ex"), dipole([1.6, 1.4, 1.5], "Hz", amplitude=200.0)]


def cube(sources, structures=(), monitors=(), **keys):
    return spec([3, 3, 3], 0.075, "pml pml pml", sources, monitors, structures, **KEYS, **keys)


def lit(*structures, **keys):
    """A quarter of the space round x = y = 0, z = 1.1."""
    source, band = tfsf([0, 0, 1.1], [1.1] * 3), flux("band", 1.1, freqs_hz=FREQS_HZ)
    keys |= KEYS | {"symmetry": [-1, 1, 0]}
    return spec([1.1, 1.1, 2.2], 0.05, "pml pml pml", [source], [band], structures, **keys)


def flat(sources, structures=(), monitors=(), faces="pml periodic pml"):
    return spec([3, 0, 3], 0.05, faces, sources, monitors, structures, subpixel=True)


@pytest.mark.parametrize(
    "scene",
    [
        cube(TILTED),
        cube(TILTED, [slab(-1, 1.21, 2.25)]),
        cube(TILTED, [box([0, 0, 0], [2.3, 99, 99], 2.25)]),
        cube([dipole([0.3, 0.0, 0.45], "Ex")], symmetry=[-1, 1, -1]),
        cube([dipole([0.3, 1.2, 0.45], "Ez")], symmetry=[1, 0, 1]),
        flat([dipole([1.4, 0, 1.6], "Ex"), dipole([1.4, 0, 1.7], "Ey")], [slab(-1, 1.31, 2.25)]),
    ],
    ids=["free", "substrate", "wall of glass", "three mirrors", "two mirrors", "2D"],
)
def test_the_far_field_carries_the_flux(scene):
    # Exact on the grid, but for the stop rule's 1e-4 on each spectrum.
    assert values(scene, {"kind": "ratio", "of": [FAR, EMITTED]}) == pytest.approx(1, abs=3e-4)


def test_a_dipole_over_a_mirror_follows_its_image():
    scene = cube([dipole([0, 0, 1.5], "Ex")], [slab(-1, 1.05, 1, pec=True)], symmetry=[-1, 1, 0])
    scene |= {"placement": "exact", "size_um": [1.5, 1.5, 3]}
    theta_deg, wavelengths_um = [0, 30, 60, 80], C0_UM / np.array(FREQS_HZ)
    aimed = FAR | {"quantity": "directivity", "phi_deg": 90}
    pattern = [
        exact.directivity_over_mirror(0.45, w, np.radians(theta_deg)) for w in wavelengths_um
    ]
    # 20 cells a wavelength: (k·dl)²/8 is 1%.
    assert values(scene, aimed | {"theta_deg": theta_deg}) == pytest.approx(np.ravel(pattern), 0.01)
    assert not values(scene, aimed | {"theta_deg": 120}).any()
    rate = values(scene, {"kind": "emission", "freqs_hz": FREQS_HZ})
    assert rate == pytest.approx(exact.rate_over_mirror(0.45, wavelengths_um, False), 0.01)


def test_a_cone_holds_its_share_of_a_dipole_s_power():
    scene, cone = cube([dipole([1.5, 1.5, 1.5], "Ez")]), FAR | {"normalize": "radiated"}
    cosine = np.sqrt(1 - 0.8**2)
    share = (2 - 3 * cosine + cosine**3) / 4
    for toward in "+-":  # 1% as above
        within = values(scene, cone | {"numerical_aperture": 0.8, "toward": toward})
        assert within == pytest.approx(share, rel=0.01)
    assert values(scene, cone | {"polarization": "s"}) == pytest.approx(0, abs=1e-8)
    sideways = values(scene, FAR | {"quantity": "directivity", "axis": "x"})
    assert sideways == pytest.approx(1.5, rel=0.01)


def test_the_user_s_own_box_gives_the_same_pattern():
    fields = "Ex", "Ey", "Ez", "Hx", "Hy", "Hz"
    volume = phasor("v", [1.51875] * 3, *fields, size_um=[0.9] * 3, freqs_hz=FREQS_HZ)
    scene = cube(TILTED, [slab(-1, 1.21, 2.25)], [volume])
    aimed = FAR | {"quantity": "intensity", "theta_deg": [20, 100, 150], "phi_deg": [10, 200]}
    own = read(scene, aimed | {"monitors": ["v"]})
    assert own / values(scene, aimed) == pytest.approx(1, abs=1e-3)  # the stop rule, twice


def test_a_sphere_s_cross_sections_follow_mie_and_one_another():
    scene = lit(sphere([0, 0, 1.1], 0.4, 4.0, conductivity_s_per_m=8e3))
    scattering, absorption, extinction = (
        values(scene, {"kind": "cross_section", "quantity": quantity})
        for quantity in ("scattering", "absorption", "extinction")
    )
    indices = np.sqrt(4 + 8e3j / (2 * np.pi * np.array(FREQS_HZ) * EPS0))
    mie = [
        exact.mie_cross_sections(0.4, C0_UM / f, n) for f, n in zip(FREQS_HZ, indices, strict=True)
    ]
    # 15 cells a wavelength inside, and first order on a conducting curve.
    assert np.transpose([scattering, absorption]) == pytest.approx(np.array(mie), rel=0.03)
    assert extinction == pytest.approx(scattering + absorption, rel=3e-4)
    per_intensity = {"normalize": "intensity"}
    assert values(scene, FAR | per_intensity) == pytest.approx(scattering, rel=3e-4)
    assert values(scene, {"kind": "absorption"} | per_intensity) == pytest.approx(absorption, 3e-4)


def test_on_a_substrate_the_boxes_agree_with_the_far_field_and_the_heat():
    pole = {"resonance_frequency_hz": 4e14, "delta_eps": 4.0, "linewidth_hz": 1e14}
    ball = sphere([0, 0, 1.05], 0.25, 2.0, lorentz=pole)
    scene = lit(slab(1.3, 9, 2.25), ball, subpixel_method="tensor_full")
    for quantity, other in (("scattering", FAR), ("absorption", {"kind": "absorption"})):
        boxed = values(scene, {"kind": "cross_section", "quantity": quantity})
        assert values(scene, other | {"normalize": "intensity"}) == pytest.approx(boxed, rel=3e-4)


def test_layers_that_share_a_cell_each_get_their_own_heat():
    def stack(dl_um):
        drude = [{"plasma_frequency_hz": 4e14, "linewidth_hz": 1e14}]
        layers = [slab(1.0, 1.21, 4.0, conductivity_s_per_m=2e4), slab(1.21, 1.3, 1.0, drude=drude)]
        layers[1]["name"] = "metal"
        planes = [
            flux(name, z, freqs_hz=FREQS_HZ) for name, z in (("in", 0.8), ("mid", 1.21), ("out", 2))
        ]
        return spec(
            [0, 0, 3],
            dl_um,
            "periodic periodic pml",
            [plane_wave(0.6)],
            planes,
            layers,
            subpixel=True,
        )

    def lost(scene, entering, leaving):
        terms = {entering: 1, leaving: -1}
        return read(scene, {"kind": "flux", "terms": terms, "normalize": "incident"})

    coarse, heat = stack(0.025), {"kind": "absorption", "normalize": "incident"}
    first, metal = (values(coarse, heat | {"structure": which}) for which in (0, "metal"))
    assert first + metal == pytest.approx(lost(coarse, "in", "out"), abs=2e-4)  # the stop rule
    # Half of the shared cell given to the wrong layer would be 10%.
    assert metal == pytest.approx(lost(stack(0.001), "mid", "out"), rel=0.02)


def test_a_dipole_s_power_ends_as_light_or_heat():
    rod = box([1.5, 0, 1.1], [0.5, 9, 0.3], 3.0, conductivity_s_per_m=3e4)
    scene = flat([dipole([1.4, 0, 1.5], "Ez")], [rod])
    heat = {"kind": "absorption", "freqs_hz": FREQS_HZ}
    share = measured(scene, {"kind": "ratio", "of": [{"kind": "sum", "of": [FAR, heat]}, EMITTED]})
    assert (share.unit, share.values) == ("1", pytest.approx([1, 1], abs=3e-4))


@pytest.mark.parametrize("mirrors", [{}, {"x": "magnetic", "y": "magnetic"}])
def test_a_line_current_gives_a_slab_s_mode_its_exact_share(mirrors):
    scene = {
        "dimensions": 2,
        "band": "200 THz",
        "objects": [{"type": "box", "material": 2.5, "y": ["-0.15 um", "0.15 um"]}],
        "ports": [{"name": "out", "center": "[1, 0] um", "outward": "+x", "modes": ["TM0"]}],
        "sources": [{"type": "dipole", "polarization": "Ez"}],
        "mirrors": mirrors,
        "numerics": {"cells_per_wavelength": 30},
    }
    y_um = np.linspace(-3, 3, 6001)
    n_eff, profile = guide_mode(2e14, y_um)
    against_free = C0_UM / (2 * np.pi * 2e14 * n_eff * np.trapezoid(np.square(profile), y_um))
    share, rate = (
        values(scene, m) for m in ({"kind": "mode_share", "port": "out"}, {"kind": "emission"})
    )
    assert share * rate == pytest.approx(against_free, rel=0.01)  # (k·dl)²/8 is 0.5%


POINT = [dipole([1.5, 0, 1.5], "Ey")]
LOSSY = slab(1.3, 9, 2.0, conductivity_s_per_m=1e4)


@pytest.mark.parametrize(
    ("scene", "metric", "error"),
    [
        (flat(POINT, [box([0, 0, 1.5], [3, 9, 0.3], 4.0)]), FAR, "not a flat layer"),
        (flat(POINT, faces="periodic periodic pml"), FAR, "use diffraction"),
        (flat(POINT), FAR | {"numerical_aperture": 1.2}, "above the index 1"),
        (flat(POINT), FAR | {"quantity": "intensity", "phi_deg": 45}, "leaves the plane"),
        (flat(POINT), FAR | {"theta_deg": 45}, "metric-invalid.*need the quantity"),
        (flat(POINT), FAR | {"normalize": "intensity"}, "launches no plane wave"),
        (flat(POINT, [slab(-1, 1, 2.0)]), FAR | {"axis": "x"}, "Use z"),
        (flat(POINT), {"kind": "cross_section"}, "needs a tfsf_box"),
        (flat(POINT), {"kind": "absorption", "structure": "rod"}, "no lossy structure"),
        (flat(POINT, [LOSSY]), EMITTED, "something lossy"),
        (lit(LOSSY), {"kind": "cross_section"}, "The layers absorb"),
        (lit(), EMITTED, "only point_dipole"),
    ],
)
def test_what_would_be_wrong_is_refused(scene, metric, error):
    with pytest.raises(YeeflowError, match=error):
        measured(scene, metric)


def test_a_result_without_the_box_names_it():
    with pytest.raises(YeeflowError, match=r"metric-unsupported.*far_field\.xm.*far_field\.zp"):
        read(flat(POINT), FAR)
