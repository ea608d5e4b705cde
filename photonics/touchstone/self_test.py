"""Networks that break each law, and networks that keep them all, to show that the check works."""

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from yeeflow.photonics.touchstone.report import check_network
from yeeflow.schemas.arrays import Complexes

FREQS_HZ = np.linspace(190e12, 196e12, 121)
DELAY_S = 2e-13


class LawTrial(BaseModel):
    law: str
    violator: str
    rejects_violator: bool
    passes_good_networks: bool


class SelfTest(BaseModel):
    ok: bool
    laws: list[LawTrial]
    good_networks: list[str]
    interpretation: str


def run_self_test() -> SelfTest:
    line = np.exp(2j * np.pi * FREQS_HZ * DELAY_S)
    notch = 1 - 0.9 / (1 - 2j * (FREQS_HZ - 193e12) / 3e11)
    good = {
        "a lossless guide": _two_port(line, line),
        "a lossy guide that reflects": _two_port(0.8 * line, 0.8 * line, 0.1),
        "a resonant notch, with negative delay at its centre": _two_port(notch, notch),
    }
    violators = {
        "passivity": ("gain for two inputs together", _two_port(0.6, 0.6, 0.6)),
        "reciprocity": ("an isolator", _two_port(0.9 * line, 0.01 * line)),
        "energy_conservation": ("a guide with gain", _two_port(1.1 * line, 1.1 * line)),
        "positive_real_z0": ("a port that reflects more than it gets", _two_port(0, 0, 1.2)),
        "group_delay_nonneg": ("a guide that answers early", _two_port(line.conj(), line.conj())),
    }
    wrongly_failed = {law for s in good.values() for law in check_network(FREQS_HZ, s).failed_laws}
    trials = [
        LawTrial(
            law=law,
            violator=violator,
            rejects_violator=law in check_network(FREQS_HZ, s).failed_laws,
            passes_good_networks=law not in wrongly_failed,
        )
        for law, (violator, s) in violators.items()
    ]
    faulty = [t.law for t in trials if not (t.rejects_violator and t.passes_good_networks)]
    return SelfTest(
        ok=not faulty,
        laws=trials,
        good_networks=list(good),
        interpretation=f"Do not trust the check of {', '.join(faulty)}."
        if faulty
        else "Each law rejects its violator and passes every good network.",
    )


def _two_port(s21: ArrayLike, s12: ArrayLike, reflection: float = 0) -> Complexes:
    s = np.full((len(FREQS_HZ), 2, 2), reflection, complex)
    s[:, 1, 0], s[:, 0, 1] = s21, s12
    return s
