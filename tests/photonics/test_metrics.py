import numpy as np
import pytest

from benchmarks.studies.in_process import solved
from tests.convergence import specs
from tests.convergence.specs import TRANSMISSION, slab
from yeeflow import Result, YeeflowError
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.metrics.loading import load_metric
from yeeflow.schemas.constants import C0, EPS0


@pytest.fixture(scope="module")
def measure(tmp_path_factory):
    cache = tmp_path_factory.mktemp("solves")

    def measure(spec, metric):
        metric, layout = load_metric(metric), lay_out(spec)
        metric.check_layout(layout)
        runs = metric.runs_of(layout).items()
        return metric.reduce({name: Result(solved(run, cache)) for name, run in runs})

    return measure


def test_each_normalisation_of_a_slab_agrees_with_the_transfer_matrix(measure):
    spec, exact = slab(0.005, subpixel=True), specs.transmittance(sorted(specs.FREQS_HZ))
    for normalize, unit, per in (
        ("incident", "1", 1),
        ("background", "1", 1),
        ("intensity", "um^2", 0.005**2),
        ("none", "W", 0.005e-6**2 * EPS0 * C0 / 2),
    ):
        got = measure(spec, TRANSMISSION | {"normalize": normalize})
        assert (got.unit, got.freqs_hz) == (unit, tuple(sorted(specs.FREQS_HZ)))
        assert np.divide(got.values, per) == pytest.approx(exact, abs=1e-3)  # 120 cells a wave


def test_freq_hz_picks_one_number(measure):
    spectrum, one = measure(slab(), TRANSMISSION), measure(slab(), specs.AT_200_THZ)
    assert (one.value, one.freqs_hz) == (spectrum.value[1], (2e14,))


def test_a_function_s_spectrum_is_sorted_with_its_frequencies(measure):
    own = measure(slab(), lambda result: result["T"].flux / result["T"].launched)
    declared = measure(slab(), TRANSMISSION)
    assert (own.freqs_hz, own.value) == (declared.freqs_hz, pytest.approx(declared.value))


def test_a_lossy_cavity_has_the_exact_frequency_and_q(measure):
    sigma = 20.0
    filling = specs.box([0, 0, 3], [9, 9, 9], permittivity=1.0, conductivity_s_per_m=sigma)
    spec, exact_hz = specs.cavity(structures=[filling]), 8 * specs.C0_UM / (2 * 6.037)
    # 1500 cells a wavelength; damping moves the frequency by 1/(8Q²) = 4e-7.
    assert measure(spec, specs.resonance(2e14)).value == pytest.approx(exact_hz, rel=2e-6)
    exact_q = 2 * np.pi * exact_hz * EPS0 / sigma
    # Float32 holds a loss of 4e-6 a step to about 1%, unless the solver keeps it apart.
    assert measure(spec, specs.resonance(2e14, "q")).value == pytest.approx(exact_q, rel=1e-2)


@pytest.mark.parametrize(
    ("spec", "metric", "error"),
    [
        (slab(), {"kind": "flux", "terms": {"t": 1}}, r"unknown-monitor.*Add a flux.*'T'"),
        (slab(), TRANSMISSION | {"freq_hz": 1.55}, r"metric-unsupported.*nearest, 1.9e\+14"),
        (slab(), {"kind": "flux", "terms": {"R": 1}, "normalize": "background"}, "no net power"),
        (slab(), specs.resonance(2e14) | {"monitor": "T"}, "Add a field_time monitor"),
        (specs.line_current(), specs.BOX_POWER | {"normalize": "incident"}, "no plane_wave"),
        (specs.cavity(), specs.resonance(2e14) | {"field": "Hy"}, "Add Hy"),
        (specs.cavity(), specs.resonance(2e18), "too slowly"),
        (specs.cavity(run={"run_time_s": 5e-14}), specs.resonance(2e14), "Set run_time_s"),
        (specs.cavity(1.0), specs.resonance(2.2e14), "no-resonance.*no mode"),
        (slab(), {"kind": "power"}, "metric-invalid: metric.kind"),
        (slab(), {"kind": "flux", "terms": {"T": "1"}}, "metric-invalid: metric.terms.T"),
        (slab(), TRANSMISSION | {"normalise": "none"}, "metric-invalid: metric.normalise"),
        (slab(), "{oops", "metric-invalid"),
        (slab(), 3, "metric-invalid"),
        (slab(), lambda result: 1j, "metric-invalid.*returned"),
        (slab(), lambda result: 1 / 0, "metric-invalid.*ZeroDivisionError"),
    ],
)
def test_what_cannot_be_measured_gets_a_coded_error(measure, spec, metric, error):
    with pytest.raises(YeeflowError, match=error):
        measure(spec, metric)
