/* Runs every call with each buffer at an offset of its own, between guard bytes.
 *
 * Reads: alg, first offset, the step between offsets, whether to run all calls; seed, rnd, context,
 * message. Writes: pk, sk, the signature and a hash. Exits with the line of a failed check. */
#include "arena.h"
#include "litepqc/mldsa.h"

enum { CONTEXT_BYTES = 7, MESSAGE_BYTES = 150, HASH_BYTES = 201 };

int main(void) {
    const mldsa_alg alg = (mldsa_alg)hal_uart_read();
    offset = hal_uart_read();
    step = hal_uart_read();
    const bool all_calls = hal_uart_read();
    const size_t pk_len = MLDSA_PUBLIC_KEY_BYTES(alg), sk_len = MLDSA_PRIVATE_KEY_BYTES(alg),
                 sig_len = MLDSA_SIGNATURE_BYTES(alg);
    const uint8_t *seed = receive(MLDSA_SEED_BYTES);
    const uint8_t *rnd = receive(MLDSA_RND_BYTES);
    mldsa_message message = {.context = receive(CONTEXT_BYTES), .len = MESSAGE_BYTES};
    message.context_len = alg >= MLDSA_DILITHIUM2 ? 0 : CONTEXT_BYTES;
    message.data = receive(MESSAGE_BYTES);
    uint8_t *pk = take(pk_len);
    uint8_t *sk = take(sk_len);
    uint8_t *sig = take(sig_len);
    uint8_t *hash = take(HASH_BYTES);

    EXPECT(mldsa_keygen(alg, pk, pk_len, sk, sk_len, seed) == LITEPQC_OK);
    EXPECT(mldsa_sign(alg, sig, sig_len, &message, sk, sk_len, rnd, NULL) == LITEPQC_OK);
    EXPECT(mldsa_verify(alg, sig, sig_len, &message, pk, pk_len) == LITEPQC_OK);
    EXPECT(litepqc_hash(LITEPQC_SHAKE128, hash, HASH_BYTES, message.data, message.len) == 0);

    if (all_calls) {
        uint8_t *mu = take(MLDSA_MU_BYTES);
        uint8_t *pk2 = take(pk_len);
        uint8_t *sig2 = take(sig_len);
        const mldsa_message external = {.data = mu, .len = MLDSA_MU_BYTES, .format = MLDSA_MU};
        mldsa_stream stream;
        mldsa_prepared key;
        EXPECT(mldsa_public_key(alg, pk2, pk_len, sk, sk_len) == LITEPQC_OK);
        EXPECT(memcmp(pk, pk2, pk_len) == 0);
        EXPECT(mldsa_check_private_key(alg, sk, sk_len, seed) == LITEPQC_OK);
        EXPECT(mldsa_stream_public(&stream, alg, pk, pk_len, &message) == LITEPQC_OK);
        EXPECT(mldsa_stream_final(&stream, mu) == LITEPQC_OK);
        EXPECT(mldsa_prepare_private(&key, alg, sk, sk_len) == LITEPQC_OK);
        EXPECT(mldsa_sign_prepared(&key, sig2, sig_len, &external, rnd, NULL) == LITEPQC_OK);
        EXPECT(memcmp(sig, sig2, sig_len) == 0);
        EXPECT(mldsa_prepare_public(&key, alg, pk, pk_len) == LITEPQC_OK);
        EXPECT(mldsa_verify_prepared(&key, sig2, sig_len, &external) == LITEPQC_OK);
        sig2[40] ^= 1;
        EXPECT(mldsa_verify_prepared(&key, sig2, sig_len, &external) == LITEPQC_ERR_SIGNATURE);
        EXPECT(litepqc_zeroize() == LITEPQC_OK);
    }

    check_guards();
    hal_uart_write_bytes(pk, pk_len);
    hal_uart_write_bytes(sk, sk_len);
    hal_uart_write_bytes(sig, sig_len);
    hal_uart_write_bytes(hash, HASH_BYTES);
    return 0;
}
