"""Seeded damage to JSON documents. YEEFLOW_MUTATIONS lengthens the campaigns."""

import math
import os

from tests.schemas.specs import DELETE, edited

ROUNDS = int(os.environ.get("YEEFLOW_MUTATIONS", "40"))
NUMBERS = [
    0,
    -1,
    1,
    3,
    0.5,
    1e-9,
    1e9,
    1e-200,
    1e200,
    5e-324,
    1.7e308,
    -1.7e308,
    2**31 - 1,
    10**400,
]
OTHERS = [DELETE, None, True, math.nan, "", "x", "y", "Ex", "Hz", "bloch", "pmc", "\ud800", [], {}]
OTHERS += [[[]], {"type": []}, {"type": "cw", "freq0_hz": 2e14}, {"\ud800": 1}, "periodic", "-"]


def mutated(spec, rng):
    keys, value = [], spec
    while isinstance(value, dict | list) and value and (not keys or rng.random() < 0.9):
        keys.append(rng.choice(list(value) if isinstance(value, dict) else range(len(value))))
        value = value[keys[-1]]
    choices = NUMBERS + OTHERS
    if isinstance(value, int | float) and abs(value) < 1e300 and rng.random() < 0.8:
        choices = [*NUMBERS, *(value * rng.uniform(0, 2) for _ in range(6))]
    return edited(spec, {".".join(map(str, keys)): rng.choice(choices)})
