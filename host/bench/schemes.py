"""The parameter sets that a benchmark takes: the signature schemes', and ML-KEM's."""

import re
from dataclasses import dataclass

from litepqc.algorithms import SEED_BYTES, Algorithm, algorithm


@dataclass(frozen=True)
class Kem:
    name: str
    code: int  # As mlkem_alg has it.

    def __str__(self) -> str:
        return self.name


Scheme = Algorithm | Kem

KEMS = (Kem("ML-KEM-512", 7), Kem("ML-KEM-768", 8), Kem("ML-KEM-1024", 9))


def find(name: str) -> Scheme:
    spelling = re.sub(r"[-_/ ]", "", name.upper())
    kems = {kem.name.replace("-", ""): kem for kem in KEMS}
    return kems.get(spelling) or algorithm(name)


def seed_bytes(alg: Scheme | None) -> int:
    return 2 * SEED_BYTES if isinstance(alg, Kem) else SEED_BYTES
