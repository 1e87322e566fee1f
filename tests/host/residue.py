"""Searches a simulator's state for the secrets of one key and one signature."""

import hashlib
import re

import numpy as np

from litepqc.protocol import frames, table
from tests.host import oracle

ALG = "ML-DSA-44"
Q = 8380417
COEFFICIENT_BITS = 23
SMALL_BYTES = 256  # In entries up to this size, a single word is unlikely to match by chance.
#: These only count, and so pass through the value of every coefficient.
COUNTERS = ("CsrPlugin_mcycle", "CsrPlugin_minstret")


def _coefficients(vector):
    return np.array([vector[i, 0].coeffs for i in range(4)]) % Q


def key_secrets(seed):
    """Byte strings, and vectors of polynomials, by name."""
    sk = oracle.keys(ALG, seed)[1]
    *_, s1, s2, t0 = oracle.SCHEMES[ALG]._unpack_sk(sk)
    secrets = {"K": sk[32:64], "packed s1, s2 and t0": sk[128:]}
    for name, vector in {"s1": s1, "s2": s2, "t0": t0}.items():
        secrets |= {name: _coefficients(vector), f"NTT({name})": _coefficients(vector.to_ntt())}
    # The CPU's backends transform both small vectors at once.
    return secrets | {"NTT(s1, s2)": (secrets["NTT(s2)"] + 512 * secrets["NTT(s1)"]) % Q}


def seed_secrets(seed):
    return {"seed": seed, "rho'": hashlib.shake_256(seed + b"\4\4").digest(96)[32:]}


def signature_secrets(seed, message, rnd):
    sk = oracle.keys(ALG, seed)[1]
    mu = hashlib.shake_256(sk[64:128] + oracle.pure(message)).digest(64)
    secrets = {"rnd": rnd, "rho''": hashlib.shake_256(sk[32:64] + rnd + mu).digest(64)}
    matrix = oracle.SCHEMES[ALG]._expand_matrix_from_seed(sk[:32])
    for index, (_, y) in enumerate(oracle.attempts(ALG, sk, oracle.pure(message), rnd)):
        y_hat = y.to_ntt()
        vectors = {"y": y, "NTT(y)": y_hat, "w": (matrix @ y_hat).from_ntt()}
        secrets |= {f"{name} {index}": _coefficients(vector) for name, vector in vectors.items()}
    return secrets


def on_the_wire(secrets, stream):
    """Each byte string again as the frames in `stream` carried it, under their masks."""
    forms = {}
    for match in re.finditer(rb"LQ|lq", stream):
        start = match.start() + table.HEADER.size
        mask, body = stream[start:][: table.MASK_BYTES], stream[start + table.MASK_BYTES :]
        payload = frames.apply_mask(body, mask) if len(mask) == table.MASK_BYTES else b""
        for name, secret in secrets.items():
            if isinstance(secret, bytes) and (at := payload.find(secret[:16])) >= 0:
                forms[f"{name}, masked at {start}"] = body[at:][: len(secret)]
    return forms


def _views(state):
    """Every entry, and memories that are split into byte lanes put together again."""
    views = {name: data for name, data in state.items() if name != "rom" and any(data)}
    for stem in {name[:-1] for name in views if re.search(r"\D[0-3]$", name)}:
        lanes = [state.get(f"{stem}{lane}", b"") for lane in range(4)]
        if len(set(map(len, lanes))) == 1 and len(lanes[0]) > 8:
            views[f"{stem}*"] = np.stack([np.frombuffer(x, np.uint8) for x in lanes], 1).tobytes()
    return views


def _windows(data, size):
    padded = np.frombuffer(data + bytes(8), np.uint8)
    words = np.lib.stride_tricks.sliding_window_view(padded, 8)[: max(0, len(data) - size + 1)]
    return np.ascontiguousarray(words).view("<u8").ravel() & np.uint64(256**size - 1)


def _as_coefficients(data):
    """The entry read as signed words, and as rows of four packed coefficients."""
    yield np.frombuffer(data + bytes(-len(data) % 4), "<i4") % Q
    if len(data) % 12 == 0:
        bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").reshape(-1, 96)
        fields = bits[:, : 4 * COEFFICIENT_BITS].reshape(-1, COEFFICIENT_BITS)
        yield fields @ (1 << np.arange(COEFFICIENT_BITS)) % Q


def _holds_polynomials(values, vector):
    words = values.astype("<i4").tobytes()
    if any(poly[:32].astype("<i4").tobytes() in words for poly in vector):
        return True
    # Small numbers are everywhere. Three large ones in a row, or one alone in a register, are not.
    floor = 2**18 if len(values) <= 4 else 2**13
    hits = np.isin(values, vector[(vector > floor) & (vector < Q - floor)])
    return hits.any() if len(values) <= 4 else (hits[:-2] & hits[1:-1] & hits[2:]).any()


def find(state, secrets):
    """Each secret that the state holds even a part of, with where."""
    found = {}
    for place, data in _views(state).items():
        if len(data) < 4 or place.endswith(COUNTERS):
            continue
        size = 4 if len(data) <= SMALL_BYTES else 8
        windows, readings = _windows(data, size), list(_as_coefficients(data))
        for name, secret in secrets.items():
            if isinstance(secret, bytes):
                held = np.isin(windows, _windows(secret, size)[::4]).any()
            else:
                held = any(_holds_polynomials(values, secret) for values in readings)
            if held:
                found.setdefault(name, []).append(place)
    return found
