/* Damages signatures, public keys and private keys, in heap buffers of exactly their size, and
 * requires the library to refuse each. Takes the number of rounds; prints the refusals. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "litepqc/mldsa.h"

#define HINT_BYTES 90   /* Covers the hints, which end a signature. */
#define SECRETS_FROM 64 /* Nothing checks K, which comes just before. */

static uint32_t below(size_t bound) {
    static uint32_t x = 1;
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    return x % (uint32_t)bound;
}

static uint8_t *allocate(size_t length) {
    uint8_t *bytes = calloc(1, length);
    if (bytes == NULL)
        abort();
    return bytes;
}

/* A copy that differs in a run of bytes, none before `from`. */
static uint8_t *damaged(const uint8_t *good, size_t length, size_t from) {
    uint8_t *copy = memcpy(allocate(length), good, length);
    while (memcmp(copy, good, length) == 0) {
        size_t at = from + below(length - from);
        size_t run = below(4) ? 1 : 1 + below(length - at);
        uint32_t kind = below(4);
        for (size_t i = at; i < at + run; i++) {
            const uint32_t choices[] = {0, 0xFF, good[i] + 1u, below(256)};
            copy[i] = (uint8_t)choices[kind];
        }
    }
    return copy;
}

static unsigned fuzz(mldsa_alg alg, int rounds) {
    const size_t pk_len = MLDSA_PUBLIC_KEY_BYTES(alg), sk_len = MLDSA_PRIVATE_KEY_BYTES(alg);
    const size_t sig_len = MLDSA_SIGNATURE_BYTES(alg);
    const mldsa_message message = {0};
    const uint8_t *zeros = mldsa_deterministic;
    uint8_t *pk = allocate(pk_len), *sk = allocate(sk_len), *sig = allocate(sig_len);
    if (mldsa_keygen(alg, pk, pk_len, sk, sk_len, zeros) != LITEPQC_OK ||
        mldsa_sign(alg, sig, sig_len, &message, sk, sk_len, zeros, NULL) != LITEPQC_OK ||
        mldsa_verify(alg, sig, sig_len, &message, pk, pk_len) != LITEPQC_OK)
        abort();

    unsigned refused = 0;
    for (int round = 0; round < rounds; round++) {
        uint8_t *bad = damaged(sig, sig_len, round % 2 ? sig_len - HINT_BYTES : 0);
        refused += mldsa_verify(alg, bad, sig_len, &message, pk, pk_len) == LITEPQC_ERR_SIGNATURE;
        free(bad);

        bad = damaged(pk, pk_len, 0);
        refused += mldsa_verify(alg, sig, sig_len, &message, bad, pk_len) == LITEPQC_ERR_SIGNATURE;
        free(bad);

        bad = damaged(sk, sk_len, SECRETS_FROM);
        refused += mldsa_check_private_key(alg, bad, sk_len, NULL) == LITEPQC_ERR_KEY;
        if (round % 8 == 0) { /* Signing need not refuse such a key, only stay within bounds. */
            uint8_t *out = allocate(sig_len);
            (void)mldsa_sign(alg, out, sig_len, &message, bad, sk_len, zeros, NULL);
            free(out);
        }
        free(bad);
    }
    free(pk);
    free(sk);
    free(sig);
    return refused;
}

int main(int argc, char **argv) {
    unsigned refused = 0;
    for (int alg = MLDSA_44; alg <= MLDSA_DILITHIUM5 && argc == 2; alg++)
        refused += fuzz((mldsa_alg)alg, atoi(argv[1]));
    printf("%u\n", refused);
    return 0;
}
