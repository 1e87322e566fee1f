"""pqm4's five programs, for this project's library or for a folder."""

from litepqc.algorithms import Algorithm
from litepqc.bench.foreign.folder import Folder
from litepqc.bench.foreign.interface import COMMON, KEM, PQM4, scheme_names
from litepqc.bench.target import Target
from litepqc.errors import InputError
from litepqc.soc.build import cache
from litepqc.soc.firmware import Firmware

_SPONGE = ["lpq_sponge_start", "lpq_sponge_absorb", "lpq_sponge_squeeze"]
_FIPS202 = [f"lpq_fips202_{name}" for name in ("init", "customise", "absorb", "squeeze", "hash")]
_SAMPLER_STREAMS = ["lpq_xof_seed", "lpq_xof_block"]


def _hash_functions(target: Target, scheme: Algorithm | Folder) -> list[str]:
    """The ways into Keccak that `hashing` times."""
    if isinstance(scheme, Folder):
        own = [path for path in scheme.sources if path.name == "fips202.c"]
        if own and b"hash_cycles" not in own[0].read_bytes():
            raise InputError(f"{own[0]} does not count hash_cycles; see `bench`'s breakdown")
        return [*_SPONGE, *_FIPS202, "lpq_keccak_permute"]
    if target.backend == "engine":
        other = "--profile" if target.config.masked else "--backend"
        raise InputError(
            "the engine hashes while the CPU runs on, so `hashing` has no call to time; choose "
            f"another {other}, or see the hash unit's busy share in `litepqc bench`"
        )
    return _SPONGE + _SAMPLER_STREAMS


def build(target: Target, program: str, scheme: Algorithm | Folder, iterations: int) -> Firmware:
    kem = scheme.declared.kem if isinstance(scheme, Folder) else scheme.kem
    hashing = program == "hashing"
    wrapped = _hash_functions(target, scheme) if hashing else []
    texts = {
        "pqm4_options.h": f"#define PQM4_ITERATIONS {iterations}\n"
        f"#define PQM4_HASHING {hashing:d}\n"
        f"#define PQM4_HASH_FUNCTIONS(X) {' '.join(f'X({name})' for name in wrapped)}\n"
    }
    main = PQM4 / "programs" / ("kem" if kem else "sign") / f"{'speed' if hashing else program}.c"
    sources = [*[PQM4 / "programs" / "hashing.c"] * hashing, main]
    flags = [f"-Wl,--wrap={name}" for name in wrapped]
    if isinstance(scheme, Folder):
        # Link-time optimisation would resolve the calls before the linker can wrap them.
        flags += ["-fno-lto", "-DPROFILE_HASHING"] * hashing
        return scheme.build(target, sources, [cache.holding("headers", texts)], flags)
    names = scheme_names("kem/api.h", theirs=KEM) if kem else scheme_names("api.h")
    texts["scheme_names.h"] = f"#define LITEPQC_{'KEM' if kem else 'ALG'} {scheme.code}\n{names}"
    sources.append(COMMON / "randombytes.c")
    return target.build(
        None, sources=sources, includes=[cache.holding("headers", texts), COMMON], flags=flags
    )
