"""No damage to a spec draws anything but coded issues."""

import json
import random

import pytest

from tests.results.recordings import spec as every_monitor
from tests.schemas.mutations import ROUNDS, mutated
from tests.schemas.specs import BOXED, CORPUS, LIT, OPEN
from yeeflow.agent_tools.specs import estimate, validate_spec
from yeeflow.schemas.issues import YeeflowError

SPECS = [OPEN, LIT, BOXED, every_monitor()]
SPECS += [json.loads(path.read_bytes()) for path in sorted(CORPUS.glob("valid/*.json"))]


def check(spec):
    report = validate_spec(spec)
    assert len(report.model_dump_json()) < 20_000
    assert all(found.fix for found in report.issues)
    json.dumps(report.model_dump(), allow_nan=False)
    try:
        json.dumps(estimate(spec).model_dump(), allow_nan=False)
    except YeeflowError:
        assert not report.ok


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(len(SPECS)))
def test_mutated_values(seed):
    rng = random.Random(seed)
    for _ in range(ROUNDS):
        spec = mutated(SPECS[seed], rng)
        check(json.dumps(mutated(spec, rng) if rng.random() < 0.3 else spec))


def test_mutated_bytes():
    rng, clean = random.Random(0), json.dumps(LIT).encode()
    for _ in range(10 * ROUNDS):
        at = rng.randrange(len(clean))
        noise = rng.choice(
            [rng.randbytes(rng.randrange(3)), clean[rng.randrange(len(clean)) :][:40]]
        )
        check(clean[:at] + noise + clean[at + rng.randrange(4) :])
