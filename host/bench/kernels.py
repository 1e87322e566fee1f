"""Workloads for single kernels. sw/programs/bench/kernels.c says what each sample spans."""

import hashlib
import struct
from collections.abc import Iterator
from itertools import islice

from litepqc.algorithms import Algorithm
from litepqc.bench import oracle
from litepqc.bench.harness import Buffer, Call
from litepqc.bench.job import REPEATS, Session
from litepqc.isa.ring import N, Q

_BLOCK_BYTES = 136


def _coefficients(seed: bytes) -> Iterator[int]:
    state = int.from_bytes(seed[:4], "little")
    while True:
        state = (state * 1664525 + 1013904223) % 2**32
        yield state * Q >> 32


def _expected(op: str, alg: Algorithm, seed: bytes, rows: int, columns: int) -> list[int]:
    ring, stream = oracle.scheme(alg).R, _coefficients(seed)
    *matrix, vector = (
        [ring(list(islice(stream, N)), is_ntt=op != "ntt") for _ in range(columns)]
        for _ in range(rows + 1)
    )
    if op == "ntt":
        return [c % Q for c in vector[0].to_ntt().coeffs]
    results = []
    for row in matrix:
        first, *others = (a * b for a, b in zip(row, vector, strict=True))
        results += sum(others, first).from_ntt().coeffs
    return [c % Q for c in results]


def run(session: Session, alg: Algorithm) -> None:
    job, harness, scheme = session.job, session.harness, oracle.scheme(alg)
    rows, columns = (scheme.k, scheme.l) if job.op == "matvec" else (1, 1)
    if job.op == "keccak":
        expected = hashlib.shake_256(job.seed).digest(2 * _BLOCK_BYTES)[_BLOCK_BYTES:]
    else:
        expected = struct.pack(f"<{rows * N}i", *_expected(job.op, alg, job.seed, rows, columns))
    session.expected = job.runs or REPEATS
    harness.load(Buffer.SEED, job.seed)
    harness.load(Buffer.INPUT, bytes([rows, columns]))
    for _ in range(session.expected):
        session.measure(Call[job.op.upper()])
        made = harness.dump(Buffer.OUTPUT)
        if job.op != "keccak":  # Backends reduce lazily.
            made = b"".join(struct.pack("<i", c % Q) for (c,) in struct.iter_unpack("<i", made))
        session.check(made == expected, "the result differs from the oracle's")
        session.outputs.append(made)
