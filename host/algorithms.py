"""The algorithms and hash functions, with their names, sizes and identifiers."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from litepqc.errors import InputError

SEED_BYTES = 32
RND_BYTES = 32
MU_BYTES = 64
SECRET_BYTES = 32
MAX_CONTEXT_BYTES = 255


@dataclass(frozen=True)
class Algorithm:
    """One parameter set of ML-DSA (FIPS 204), round-3 Dilithium (v3.1) or ML-KEM (FIPS 203)."""

    name: str
    code: int  # On the wire.
    public_key_bytes: int
    private_key_bytes: int
    signature_bytes: int
    oid: str | None  # Round 3 has none.
    ciphertext_bytes: int = 0

    @property
    def kem(self) -> bool:
        return self.ciphertext_bytes != 0

    @property
    def seed_bytes(self) -> int:
        """ML-KEM's seed is d || z."""
        return 2 * SEED_BYTES if self.kem else SEED_BYTES

    @property
    def round3(self) -> bool:
        return self.oid is None

    @property
    def tr_bytes(self) -> int:
        """Length of the public key's digest."""
        return 32 if self.round3 else 64

    def __str__(self) -> str:
        return self.name


#: The signature schemes.
ALGORITHMS = (
    Algorithm("ML-DSA-44", 1, 1312, 2560, 2420, "2.16.840.1.101.3.4.3.17"),
    Algorithm("ML-DSA-65", 2, 1952, 4032, 3309, "2.16.840.1.101.3.4.3.18"),
    Algorithm("ML-DSA-87", 3, 2592, 4896, 4627, "2.16.840.1.101.3.4.3.19"),
    Algorithm("Dilithium2", 4, 1312, 2528, 2420, None),
    Algorithm("Dilithium3", 5, 1952, 4000, 3293, None),
    Algorithm("Dilithium5", 6, 2592, 4864, 4595, None),
)
KEMS = (
    Algorithm("ML-KEM-512", 7, 800, 1632, 0, "2.16.840.1.101.3.4.4.1", 768),
    Algorithm("ML-KEM-768", 8, 1184, 2400, 0, "2.16.840.1.101.3.4.4.2", 1088),
    Algorithm("ML-KEM-1024", 9, 1568, 3168, 0, "2.16.840.1.101.3.4.4.3", 1568),
)
ALL_ALGORITHMS = ALGORITHMS + KEMS
DEFAULT_ALGORITHM = ALGORITHMS[1]


def _squash(name: str) -> str:
    return re.sub(r"[-_/ ]", "", name.lower())


def algorithm(name: str | Algorithm) -> Algorithm:
    """Look up an algorithm by FIPS's, pqm4's or OpenSSL's name, in any letter case, or by OID."""
    if isinstance(name, Algorithm):
        return name
    wanted = _squash(name).removeprefix("id").removeprefix("alg")
    for candidate in ALL_ALGORITHMS:
        if wanted in (_squash(candidate.name), candidate.oid):
            return candidate
    known = ", ".join(a.name for a in ALL_ALGORITHMS)
    raise InputError(f"unknown algorithm {name!r}; choose one of {known}")


@dataclass(frozen=True)
class HashFunction:
    """A hash function that HashML-DSA may use."""

    name: str  # As ACVP spells it.
    code: int  # The last arc of its OID, 2.16.840.1.101.3.4.2.code.
    digest_bytes: int
    hashlib_name: str

    @property
    def extendable(self) -> bool:
        return self.name.startswith("SHAKE")

    @property
    def der_oid(self) -> bytes:
        return bytes.fromhex("06096086480165030402") + bytes([self.code])

    def digest(self, chunks: Iterable[bytes]) -> bytes:
        """Hash on the host, in constant memory."""
        state = hashlib.new(self.hashlib_name)
        for chunk in chunks:
            state.update(chunk)
        length = [self.digest_bytes] if self.extendable else []
        return state.digest(*length)

    def __str__(self) -> str:
        return self.name


HASH_FUNCTIONS = (
    HashFunction("SHA2-256", 1, 32, "sha256"),
    HashFunction("SHA2-384", 2, 48, "sha384"),
    HashFunction("SHA2-512", 3, 64, "sha512"),
    HashFunction("SHA2-224", 4, 28, "sha224"),
    HashFunction("SHA2-512/224", 5, 28, "sha512_224"),
    HashFunction("SHA2-512/256", 6, 32, "sha512_256"),
    HashFunction("SHA3-224", 7, 28, "sha3_224"),
    HashFunction("SHA3-256", 8, 32, "sha3_256"),
    HashFunction("SHA3-384", 9, 48, "sha3_384"),
    HashFunction("SHA3-512", 10, 64, "sha3_512"),
    HashFunction("SHAKE-128", 11, 32, "shake_128"),
    HashFunction("SHAKE-256", 12, 64, "shake_256"),
)


def hash_function(name: str | HashFunction) -> HashFunction:
    """Look up a hash function by ACVP's, OpenSSL's or hashlib's name, in any letter case."""
    if isinstance(name, HashFunction):
        return name
    for candidate in HASH_FUNCTIONS:
        if _squash(name) in (_squash(candidate.name), _squash(candidate.hashlib_name)):
            return candidate
    known = ", ".join(h.name for h in HASH_FUNCTIONS)
    raise InputError(f"unknown hash function {name!r}; choose one of {known}")
