"""No damage to a Scene draws anything but coded issues."""

import json
import random
import re
from pathlib import Path

import pytest

from tests.schemas.mutations import ROUNDS, mutated
from yeeflow.agent_tools import describe_scene, validate_spec
from yeeflow.photonics.scene.files import anchored
from yeeflow.schemas.issues import YeeflowError

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
NAMES = ["coupler", "dipole_over_mirror", "disk", "grating_coupler", "metasurface"]
NAMES += ["oblique_grating", "photonic_crystal", "silicon_sphere", "splitter"]
NUMBER = re.compile(r"[0-9.]+")
SIZES = ["0", "1e-9", "1e-300", "1e9", "1e17", "inf", "-1", "90", "(1/0)", "9^9^9", "sqrt(-1)"]
WORDS = ["inf", "-inf", "0 nm", "1 fs", "89.9 deg", "[0, 0] um", "[1, 2, 3] nm", "+z", "-y", "p"]
WORDS += ["pec", "periodic", "absorber", "electric", "Au", "TM3", "flux_box", "sphere", "a.start"]


def reworded(value, rng):
    """A Scene's numbers are inside texts, where a change of the JSON value does not reach."""
    if isinstance(value, dict) and value:
        key = rng.choice([k for k in value if k != "description"] or list(value))
        return value | {key: reworded(value[key], rng)}
    if isinstance(value, list) and value:
        i = rng.randrange(len(value))
        return [*value[:i], reworded(value[i], rng), *value[i + 1 :]]
    if isinstance(value, str) and NUMBER.search(value) and rng.random() < 0.8:
        size = rng.choice([*SIZES, *(f"{rng.uniform(0, 3):.3f}" for _ in range(4))])
        return NUMBER.sub(size, value, count=1)
    return rng.choice(WORDS)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
def test_mutated_scenes(name):
    rng = random.Random(name)
    clean = anchored(json.loads((EXAMPLES / f"{name}.json").read_bytes()), EXAMPLES)
    for _ in range(ROUNDS // 2):
        scene = rng.choice([mutated, reworded, reworded])(clean, rng)
        text = json.dumps(reworded(scene, rng) if rng.random() < 0.3 else scene)
        report = validate_spec(text)
        assert all(found.fix and found.id != "internal-error" for found in report.issues), text
        json.dumps(report.model_dump(), allow_nan=False)
        if report.ok or report.stages["construct"] == "pass":
            try:
                assert describe_scene(text).ok == report.ok, text
            except YeeflowError:
                assert not report.ok, text
