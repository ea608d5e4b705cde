import numpy as np
import pytest

from tests.physics.scenes import dipole, flux, line, plane_wave, probe, pulse, run, slab
from yeeflow.agent_tools import find_material, fit_material
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.materials import index_at, library, medium_for, table_of
from yeeflow.photonics.materials.defaults import DEFAULTS
from yeeflow.photonics.scene.editing import template_document
from yeeflow.schemas.constants import C0
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Medium

HZ_UM = C0 * 1e6
TELECOM = (HZ_UM / 1.6, HZ_UM / 1.5)
RED = (HZ_UM / 0.7, HZ_UM / 0.6)


def refusal(call, *args, **keys):
    with pytest.raises(YeeflowError) as caught:
        call(*args, **keys)
    return caught.value.issue


def index_of(medium, wavelengths_um):
    return np.sqrt([medium.permittivity_at(HZ_UM / each) for each in wavelengths_um])


@pytest.mark.parametrize(
    ("name", "wavelength_um", "published", "digits"),
    [
        ("silicon", 1.55, 3.4757, 4),
        ("SiO2", 0.5876, 1.4585, 4),
        ("SiN", 1.55, 1.9963, 4),
        ("Au", 0.6168, 0.21 + 3.272j, 3),
        ("LiNbO3:e", 1.55, 2.1376, 4),
        ("water", 0.6, 1.332, 3),
        ("N-BK7", 0.5876, 1.5168, 4),
        ("main/Si/Edwards", 10, 3.4215, 4),  # Herzberger's formula
        ("TiO2/Devore-o", 0.6328, 2.5837, 4),  # formula 4
        ("vacuum", 100, 1, 9),
    ],
)
def test_look_ups_give_the_published_index(name, wavelength_um, published, digits):
    assert index_at(name, wavelength_um) == pytest.approx(published, abs=10**-digits)


def test_every_page_of_the_library_can_be_described():
    pages = library.datasets(library.all_pages())
    middles = [page.index(np.sqrt(np.prod(page.range_um))) for page in pages]
    assert len(pages) > 3000 and np.isfinite(middles).all()


def test_dielectrics_get_the_fewest_poles_and_no_loss():
    assert not medium_for("SiO2", TELECOM).medium.dispersive
    silicon = medium_for("Si", TELECOM).medium
    (pole,) = silicon.poles
    assert pole.linewidth_hz == silicon.conductivity_s_per_m == 0
    assert pole.resonance_frequency_hz >= 2 * TELECOM[1]
    before, n, after = index_of(silicon, [1.54, 1.55, 1.56]).real
    # The table has four decimals at steps of 0.05 µm, so its slope is known to 0.002/µm.
    assert n - 1.55 * (after - before) / 0.02 == pytest.approx(3.60, abs=0.004)
    assert not medium_for("Si", TELECOM, tolerance=5e-3).medium.dispersive


@pytest.mark.parametrize("name", [name for name in DEFAULTS if name != "LiNbO3"])
def test_the_reported_error_is_the_true_one(name):
    fit = medium_for(name, RED)
    wavelengths = np.linspace(0.6, 0.7, 333)
    data = library.look_up(name, 0.6, 0.7).index(wavelengths)
    difference = index_of(fit.medium, wavelengths) - data
    worst = max(abs(difference.real).max(), abs(difference.imag).max())
    assert worst == pytest.approx(fit.error, rel=0.1, abs=1e-6)  # other sample points
    assert fit.error < 0.01 * abs(data).max() and not fit.issues
    assert bool(fit.medium.drude) == (name in ("Au", "Ag", "Al", "Cu"))


def test_a_known_model_is_recovered_from_its_table():
    truth = Medium(
        permittivity=3.0,
        drude=[{"plasma_frequency_hz": 2e15, "linewidth_hz": 2e13}],
        poles=[{"resonance_frequency_hz": 6e14, "delta_eps": 1.1, "linewidth_hz": 9e13}],
    )
    wavelengths = np.linspace(0.4, 1.0, 601)
    index = index_of(truth, wavelengths)
    fit = medium_for(table_of(wavelengths, index.real, index.imag), (HZ_UM, HZ_UM / 0.4))
    (drude,), (pole,) = fit.medium.drude, fit.medium.poles
    assert drude.plasma_frequency_hz == pytest.approx(2e15, rel=1e-3)  # linear interpolation
    assert pole.resonance_frequency_hz == pytest.approx(6e14, rel=1e-3)


def test_fine_time_steps_share_one_fit():
    assert medium_for("Au", RED, 1e-17) == medium_for("Au", RED, 5e-17) == medium_for("Au", RED)


@pytest.mark.parametrize("dl_um", [0.15, 0.04, 0.005])
def test_every_default_is_stable_on_coarse_and_fine_meshes(dl_um):
    media = [medium_for(name, RED, dl_um / HZ_UM).medium.model_dump() for name in DEFAULTS]
    slabs = [slab(2.6 + 0.6 * i, 3.05 + 0.6 * i, **medium) for i, medium in enumerate(media)]
    # A source in each medium, since the metals are opaque.
    time = pulse(4.6e14, 6e13)
    sources = [dipole([0, 0, 2.7 + 0.6 * i], "Ex", time) for i in range(len(media))]
    probes = [probe(f"p{i}", [0, 0, 2.8 + 0.6 * i], "Ex") for i in range(len(media))]
    spec = line(13.5, dl_um, sources, probes, slabs, run={"n_steps": 20_000, "shutoff": 0})
    recording = run(spec)
    assert not recording.run["aborted"]
    fields = abs(np.hstack([each.values for each in recording.monitors.values()]))
    assert fields[-5_000:].max() < fields[:10_000].max()


def test_a_gold_film_transmits_as_its_data_say():
    freqs = np.linspace(HZ_UM / 0.8, HZ_UM / 0.5, 9)
    fit = medium_for("Au", (freqs[0], freqs[-1]))
    film, source = (
        slab(0.6, 0.63, **fit.medium.model_dump()),
        plane_wave(0.3, time=pulse(5e14, 1e14)),
    )
    spec = line(1.2, 0.002, [source], [flux("T", 0.9, freqs_hz=freqs)], [film], subpixel=True)
    data = run(spec).monitors["T"]

    def exact(n):
        phase = 2 * np.pi * n * 0.03 * freqs / HZ_UM
        return abs(np.cos(phase) - 0.5j * (n + 1 / n) * np.sin(phase)) ** -2

    n, error = library.look_up("Au", 0.5, 0.8).index(HZ_UM / freqs), fit.error_n + 1j * fit.error_k
    solved = data.watts / data.launched_w
    assert (exact(n + error) < solved).all() and (solved < exact(n - error)).all()
    # The mesh has 15 cells across the film, and 12 in a skin depth.
    assert solved == pytest.approx(exact(index_of(fit.medium, HZ_UM / freqs)), rel=3e-3)


def test_a_fit_of_an_absorber_does_not_ring_just_above_the_band():
    film = {"type": "box", "material": "Si", "x": [0, "200 nm"]}
    changes = {"band": {"from": "0.4 um", "to": "0.8 um"}, "objects": [film]}
    recording = run(lay_out(template_document("thin_film") | changes).simulation)
    assert recording.run["stop_reason"] != "step_cap"


def test_lithium_niobate_is_a_tensor_and_says_so():
    fit = medium_for("LiNbO3:y", TELECOM, path="objects[0].material")
    assert np.sqrt(fit.medium.permittivity_xyz) == pytest.approx([2.211, 2.138, 2.211], abs=1e-3)
    assert [(each.id, each.path) for each in fit.issues] == [
        ("material-uniaxial", "objects[0].material")
    ]
    assert 1e-3 < fit.error < 2e-3  # half the change of n over the band


def test_data_that_no_passive_medium_has_give_a_warning():
    rising = table_of([1.5, 1.6], [1.5, 2.0])
    assert [each.id for each in medium_for(rising, TELECOM).issues] == ["material-fit-poor"]


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("Si02", "unknown-material", "Did you mean SiO2"),
        ("silicone nitride", "unknown-material", "silicon nitride"),
        ("Ti", "unknown-material", "Ti/Johnson"),
        ("Au/Jonson", "unknown-material", "Au/Johnson"),
        ("Si:x", "unknown-material", "optic axis"),
        ("Si/Daub", "unknown-material", "only k"),
        ("", "unknown-material", "find_material"),
        ("a/b/c/d/e", "unknown-material", "find_material"),
        ("Si/Aspnes", "material-out-of-range", "0.2066 to 0.8266 µm"),
        (table_of([0.4, 1.55], [2, 2]), "material-out-of-range", "0.4 to 1.55 µm"),
    ],
)
def test_a_material_that_cannot_be_had_is_a_coded_issue(name, code, words):
    found = refusal(medium_for, name, TELECOM, path="background")
    assert (found.id, found.path) == (code, "background") and words in found.message + found.fix


def test_the_tools():
    gold = find_material("gold", 5.0)
    assert gold.material.name == "Au/Olmon-ev" and "Olmon" in gold.source
    assert find_material("Si", 1.55).material.group_index == pytest.approx(3.6, abs=0.01)
    assert find_material("methacrylate").material is None
    assert refusal(find_material, "unobtainium").id == "unknown-material"
    fitted = fit_material("Ag", wavelength_min_um=1.6, wavelength_max_um=1.5)
    assert Medium(**fitted.medium) == medium_for("Ag", TELECOM).medium
    assert refusal(fit_material, "Ag").id == "invalid-argument"
