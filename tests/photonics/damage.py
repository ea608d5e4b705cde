"""Seeded damage to the bytes of a file."""

import random

from tests.schemas.mutations import ROUNDS

WORDS = [b"", b"nan", b"inf", b"-1", b"0", b"1e999", b"1e-320", b"9" * 400, b'"', b",", b";", b"\n"]
WORDS += [b"\x00", b"\xff\xfe", b"#", b"!", b"[", b" ", b"\t", b"nm", b"k", b"\r", "٣".encode()]


def damaged(data, seed, rounds=10 * ROUNDS):
    rng = random.Random(seed)
    for _ in range(rounds):
        changed = data
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(changed) + 1)
            stop = start + rng.choice([0, 1, 1, 3, 10, 60, len(data)])
            piece = data[rng.randrange(len(data)) :][: rng.randrange(80)]
            word = rng.choice([*WORDS, piece, piece, rng.randbytes(1), rng.randbytes(4)])
            changed = changed[:start] + word + changed[stop:]
        yield changed
