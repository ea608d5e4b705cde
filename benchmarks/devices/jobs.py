"""The example Scenes with their metrics, tolerances and independent answers."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.devices import exact
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.materials import index_at
from yeeflow.photonics.metrics.loading import load_metric

EXAMPLES = Path(__file__).parents[2] / "examples"
C0_UM = 299_792_458e6


@dataclass(frozen=True)
class Job:
    """`answer` takes the band's wavelengths in µm, by rising frequency."""

    scene_name: str
    metric_name: str
    answer: Callable
    atol: float = 0.0
    rtol: float = 0.0

    @property
    def scene(self):
        return EXAMPLES / f"{self.scene_name}.json"

    @property
    def metric(self):
        return load_metric(str(EXAMPLES / "metrics" / f"{self.metric_name}.json"))

    def exact(self):
        return np.ravel(self.answer(C0_UM / np.array(lay_out(self.scene).freqs_hz)))


def disk_k():
    return exact.disk_mode(1.0, 3.0, 10, 1.42)


def crystal_bands(_):
    vectors = JOBS["bands"].metric.bloch_vectors[:, :2]
    return [C0_UM * exact.rod_bands(0.2, 8.9, k, 4) for k in vectors]


def mie(material, radius_um, weights):
    return lambda band: [
        np.dot(weights, exact.mie_cross_sections(radius_um, w, index_at(material, w))) for w in band
    ]


def pillar_phase(band):
    return np.angle(exact.pillar_transmission(0.5, 0.3, 0.6, (1.45, 2, 1, 1), band[0]))


def first_order(band):
    orders = (exact.grating_orders(2.4, 1.3, 0.5, (1, 2, 1, 1.45), w, np.pi / 6) for w in band)
    return [found["transmitted"][1][-1] for found in orders]


def mirror_pattern(band):
    theta = np.radians(JOBS["mirror_pattern"].metric.theta_deg)
    return [exact.directivity_over_mirror(0.3, w, theta) for w in band]


JOBS = {
    "disk_frequency": Job(
        "disk", "disk_frequency", lambda _: disk_k().real * C0_UM / (2 * np.pi), rtol=2e-4
    ),
    "disk_q": Job("disk", "disk_q", lambda _: -disk_k().real / (2 * disk_k().imag), rtol=0.05),
    "bands": Job("photonic_crystal", "bands", crystal_bands, atol=4e11),
    "silicon_sphere": Job("silicon_sphere", "scattering", mie("Si", 0.1, (1, 0)), rtol=0.05),
    "gold_sphere": Job("gold_sphere", "extinction", mie("Au", 0.05, (1, 1)), rtol=0.1),
    "metasurface": Job("metasurface", "phase", pillar_phase, atol=0.01),
    "grating": Job("oblique_grating", "first_order", first_order, atol=1e-3),
    "mirror_rate": Job(
        "dipole_over_mirror",
        "decay_rate",
        lambda band: exact.rate_over_mirror(0.3, band, upright=False),
        atol=2e-3,
    ),
    "mirror_pattern": Job("dipole_over_mirror", "directivity", mirror_pattern, atol=0.02),
}
