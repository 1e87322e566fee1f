"""Bad keys and arguments, and what ML-KEM does to the state that it shares with ML-DSA."""

import hashlib

import pytest

from litepqc.sim.native import Message, Status
from litepqc.sim.native.library import sized
from tests.kem.calls import ORACLES, SEED, SIZES, Hosted, Q, alg_id
from tests.lib.builds import dirty, flip, refused, setting

ALG = "ML-KEM-768"
# After the alg: (is an output, index into SIZES or a fixed size, whether a length follows).
PK_IN, SK_IN, CT_IN = ((False, i, True) for i in range(3))
PK_OUT, SK_OUT, CT_OUT = ((True, i, True) for i in range(3))
SECRET, COINS = (True, 3, False), (False, 4, False)
CALLS = {
    "mlkem_keygen": (PK_OUT, SK_OUT, COINS),
    "mlkem_encaps": (CT_OUT, SECRET, PK_IN, COINS),
    "mlkem_decaps": (SECRET, CT_IN, SK_IN),
    "mlkem_check_public_key": (PK_IN,),
    "mlkem_check_private_key": (SK_IN, COINS),
    "mlkem_public_key": (PK_OUT, SK_IN),
}


def with_field(key, index, value):
    """`key` with its 12-bit field `index` replaced."""
    number = int.from_bytes(key, "little") & ~(0xFFF << 12 * index) | value << 12 * index
    return number.to_bytes(len(key), "little")


def call(kem, function, *, alg=None, inputs=None, change=None):
    """Calls with good arguments, but for `inputs` by index and for `change(position, argument)`.

    Gives the status, and checks that the outputs are zero if it is an error.
    """
    pk, sk = kem.keygen(ALG, SEED)
    good = dict(enumerate([pk, sk, bytes(SIZES[ALG][2]), bytes(32), SEED])) | (inputs or {})
    arguments, outputs = [], []
    for position, (is_output, index, has_length) in enumerate(CALLS[function]):
        buffer = dirty(len(good[index])) if is_output else good[index]
        pair = change(position, buffer) if change else sized(buffer)
        arguments += pair[: 1 + has_length]
        if is_output and pair[0] is not None:
            outputs.append(pair[0])
    status = getattr(kem.lib.c, function)(alg_id(ALG) if alg is None else alg, *arguments)
    assert all(any(output.raw) == (status == 0) for output in outputs)
    return status


@pytest.mark.parametrize("function", CALLS)
def test_unknown_algs_wrong_lengths_and_null_pointers_are_refused(kem, function):
    assert call(kem, function) == Status.OK
    for alg in (0, 2, 6, 10, -1):
        assert call(kem, function, alg=alg) == Status.ARGUMENT
    for position, argument in enumerate(CALLS[function]):

        def null(at, buffer, position=position):
            return (None if at == position else buffer, sized(buffer)[1])

        if argument != COINS:
            assert call(kem, function, change=null) == Status.ARGUMENT
        if argument[2]:
            size = SIZES[ALG][argument[1]]
            for wrong in (size - 1, size + 1):
                assert call(kem, function, inputs={argument[1]: bytes(wrong)}) == Status.LENGTH


@pytest.mark.parametrize("function", ["mlkem_keygen", "mlkem_encaps"])
def test_a_failing_random_source_gives_no_output(kem, function):
    def no_coins(position, buffer):
        return (None,) if CALLS[function][position] == COINS else sized(buffer)

    with setting(kem.lib, "random_fails", 1):
        assert call(kem, function, change=no_coins) == Status.RANDOM


def test_the_modulus_check_covers_every_polynomial_and_stops_at_q(kem, alg):
    pk = kem.keygen(alg, SEED)[0]
    for index in [256 * i + j for i in range(ORACLES[alg].k) for j in (0, 101, 255)]:
        kem.check_public_key(alg, with_field(pk, index, Q - 1))
        for value in (Q, 4095):
            with refused(Status.KEY):
                kem.check_public_key(alg, with_field(pk, index, value))
            with refused(Status.KEY):
                kem.encaps(alg, with_field(pk, index, value), bytes(32))


def test_a_bad_key_leaves_no_output_and_does_not_affect_the_next_call(kem):
    pk, sk = kem.keygen(ALG, SEED)
    assert call(kem, "mlkem_encaps", inputs={0: with_field(pk, 5, Q)}) == Status.KEY
    for function in ("mlkem_decaps", "mlkem_public_key"):
        assert call(kem, function, inputs={1: flip(sk, -33)}) == Status.KEY
        assert call(kem, function) == Status.OK


def test_decapsulation_checks_the_hash_and_the_range_of_both_vectors(kem, alg):
    pk, sk = kem.keygen(alg, SEED)
    vector = len(pk) - 32
    unreduced = with_field(pk, 3, Q)
    rehashed = sk[:vector] + unreduced + hashlib.sha3_256(unreduced).digest() + sk[-32:]
    damaged = [flip(sk, index) for index in (vector, -65, -64, -33)]
    for bad in [*damaged, with_field(sk, 0, Q), with_field(sk, vector * 2 // 3 - 1, Q), rehashed]:
        with refused(Status.KEY):
            kem.decaps(alg, bad, bytes(SIZES[alg][2]))


def test_the_consistency_check_finds_a_foreign_secret_and_a_wrong_seed(kem, alg):
    pk, sk = kem.keygen(alg, SEED)
    vector = len(pk) - 32
    with refused(Status.KEY):
        kem.check_private_key(alg, kem.keygen(alg, bytes(64))[1][:vector] + sk[vector:])
    for index in (0, 63):
        with refused(Status.KEY):
            kem.check_private_key(alg, sk, flip(SEED, index))


def test_a_call_evicts_a_prepared_key(kem):
    sk = kem.lib.keygen("ML-DSA-44", bytes(32))[1]
    key = kem.lib.prepare_private("ML-DSA-44", sk)
    kem.keygen(ALG, SEED)
    with refused(Status.EVICTED):
        kem.lib.sign("ML-DSA-44", key, Message(b""))


@pytest.mark.slow
@pytest.mark.parametrize("lacking", ["ENGINE_MLKEM", "ENGINE_MODEL_MLKEM"])
def test_an_engine_without_the_option_says_so_and_still_signs(lacking):
    kem = Hosted("engine", flags=(f"-D{lacking}=0",))
    pk, sk = ORACLES[ALG].key_derive(SEED)
    for attempt in (
        lambda: kem.keygen(ALG, SEED),
        lambda: kem.encaps(ALG, pk, bytes(32)),
        lambda: kem.decaps(ALG, sk, bytes(SIZES[ALG][2])),
        lambda: kem.check_public_key(ALG, pk),
        lambda: kem.check_private_key(ALG, sk),
    ):
        with refused(Status.UNSUPPORTED):
            attempt()
    pk, sk = kem.lib.keygen("ML-DSA-44", bytes(32))
    signature = kem.lib.sign("ML-DSA-44", sk, Message(b""))[0]
    assert kem.lib.verify("ML-DSA-44", pk, Message(b""), signature)
