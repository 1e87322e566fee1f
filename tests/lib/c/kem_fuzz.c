/* Damages ML-KEM keys and ciphertexts, in heap buffers of exactly their size, and checks each
 * answer. Takes the number of rounds; prints how many public keys were accepted and refused. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "litepqc/mlkem.h"

#define EXPECT(condition)                                                                          \
    if (!(condition)) {                                                                            \
        fprintf(stderr, "line %d\n", __LINE__);                                                    \
        exit(1);                                                                                   \
    }

static uint8_t *allocate(size_t len) {
    uint8_t *bytes = calloc(1, len);
    EXPECT(bytes != NULL);
    return bytes;
}

/* A copy with a run of random or extreme bytes somewhere in its first `span`. */
static uint8_t *damaged(const uint8_t *good, size_t len, size_t span) {
    uint8_t *copy = memcpy(allocate(len), good, len);
    while (memcmp(copy, good, len) == 0) {
        const int kind = rand() % 3;
        size_t at = (size_t)rand() % span, run = (size_t)1 << rand() % 12;
        for (; run > 0 && at < span; run--) {
            copy[at++] = (uint8_t)(kind == 0 ? rand() : kind == 1 ? 0xFF : 0);
        }
    }
    return copy;
}

/* The modulus check of FIPS 203, section 7.2. */
static bool in_range(const uint8_t *pk, size_t len) {
    for (size_t i = 0; i < len - 32; i += 3) {
        if ((pk[i] | (pk[i + 1] & 15) << 8) >= 3329 || (pk[i + 1] >> 4 | pk[i + 2] << 4) >= 3329) {
            return false;
        }
    }
    return true;
}

static int verdicts[2];

static void fuzz(mlkem_alg alg) {
    const size_t pk_len = MLKEM_PUBLIC_KEY_BYTES(alg), sk_len = MLKEM_PRIVATE_KEY_BYTES(alg),
                 ct_len = MLKEM_CIPHERTEXT_BYTES(alg);
    uint8_t seed[MLKEM_SEED_BYTES], secret[MLKEM_SECRET_BYTES], other[MLKEM_SECRET_BYTES];
    uint8_t *pk = allocate(pk_len), *sk = allocate(sk_len), *ct = allocate(ct_len);
    for (size_t i = 0; i < sizeof seed; i++) {
        seed[i] = (uint8_t)rand();
    }
    EXPECT(mlkem_keygen(alg, pk, pk_len, sk, sk_len, seed) == LITEPQC_OK);
    EXPECT(mlkem_encaps(alg, ct, ct_len, secret, pk, pk_len, seed) == LITEPQC_OK);

    uint8_t *bad = damaged(ct, ct_len, ct_len);
    EXPECT(mlkem_decaps(alg, other, bad, ct_len, sk, sk_len) == LITEPQC_OK);
    EXPECT(memcmp(secret, other, sizeof secret) != 0);
    free(bad);

    bad = damaged(sk, sk_len, sk_len - 32); /* Only the seed can vouch for z, which ends it. */
    litepqc_status status = mlkem_decaps(alg, other, ct, ct_len, bad, sk_len);
    EXPECT(status == LITEPQC_OK || status == LITEPQC_ERR_KEY);
    EXPECT(mlkem_check_private_key(alg, bad, sk_len, seed) == LITEPQC_ERR_KEY);
    free(bad);

    bad = damaged(pk, pk_len, pk_len);
    status = in_range(bad, pk_len) ? LITEPQC_OK : LITEPQC_ERR_KEY;
    EXPECT(mlkem_check_public_key(alg, bad, pk_len) == status);
    EXPECT(mlkem_encaps(alg, ct, ct_len, other, bad, pk_len, seed) == status);
    verdicts[status != LITEPQC_OK]++;
    free(bad);
    free(pk);
    free(sk);
    free(ct);
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    srand(1);
    for (int round = atoi(argv[1]); round > 0; round--) {
        fuzz((mlkem_alg)(MLKEM_512 + round % 3));
    }
    printf("%d %d\n", verdicts[0], verdicts[1]);
    return 0;
}
