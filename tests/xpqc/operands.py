"""Seeded instruction streams that favour the edges."""

import random

from litepqc.isa import xpqc
from litepqc.isa.ring import Q

EDGES = sorted(
    {
        (sign * centre + nudge) % 2**32
        for centre in (
            0,
            2**15,
            2**16,
            2**23,
            2**31,
            Q,
            Q // 2,
            *xpqc.GAMMA2,
            *(Q - g for g in xpqc.GAMMA2),
        )
        for sign in (1, -1)
        for nudge in (-1, 0, 1)
    }
)


def operand(rng):
    kind = rng.randrange(4)
    if kind == 0:
        return rng.choice(EDGES)
    return rng.randrange(-Q, Q) % 2**32 if kind == 1 else rng.getrandbits(32)


def function_id(rng):
    """Mostly assigned. kinit is rare, so that sponges live through several blocks."""
    if rng.random() < 0.1:
        return rng.choice(xpqc.INSTRUCTIONS).function_id ^ 1 << rng.randrange(10)
    weights = [0.03 if row.name == "kinit" else 1 for row in xpqc.INSTRUCTIONS]
    return rng.choices(xpqc.INSTRUCTIONS, weights)[0].function_id


def stream(seed, count):
    """(function_id, rs1, rs2) triples."""
    rng = random.Random(seed)
    return [(function_id(rng), operand(rng), operand(rng)) for _ in range(count)]


def call(name, rs1=0, rs2=0):
    return xpqc.BY_NAME[name].function_id, rs1 % 2**32, rs2 % 2**32


def expected(groups, commands):
    model = xpqc.Model(groups)
    return [model.execute(*command) for command in commands]
