#include <string.h>

#include "api.h"
#include "fips202.h"
#include "poly.h"
#include "randombytes.h"

#define SEED_BYTES 32
#define PK_BYTES TOY_CLEAN_CRYPTO_PUBLICKEYBYTES
#define TAG_BYTES TOY_CLEAN_CRYPTO_BYTES

int TOY_CLEAN_crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {
    poly factors[2];
    randombytes(sk, SEED_BYTES);
    shake128((uint8_t *)factors, sizeof factors, sk, SEED_BYTES);
    for (poly *p = factors; p < factors + 2; p++) {
        for (int i = 0; i < N; i++) {
            p->coeffs[i] %= Q;
        }
        TOY_CLEAN_ntt(p->coeffs);
    }
    poly product;
    TOY_CLEAN_poly_pointwise_montgomery(&product, &factors[0], &factors[1]);
    TOY_CLEAN_invntt_tomont(product.coeffs);
    for (int i = 0; i < N; i++) {
        product.coeffs[i] += product.coeffs[i] < 0 ? Q : 0;
    }
    shake256(pk, PK_BYTES, (const uint8_t *)&product, sizeof product);
    memcpy(sk + SEED_BYTES, pk, PK_BYTES);
    return 0;
}

static void tag(uint8_t *out, const uint8_t *pk, const uint8_t *m, size_t mlen) {
    sha3_256incctx state;
    sha3_256_inc_init(&state);
    sha3_256_inc_absorb(&state, pk, PK_BYTES);
    sha3_256_inc_absorb(&state, m, mlen);
    sha3_256_inc_finalize(out, &state);
}

int TOY_CLEAN_crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk) {
    memmove(sm + TAG_BYTES, m, mlen);
    tag(sm, sk + SEED_BYTES, sm + TAG_BYTES, mlen);
    *smlen = TAG_BYTES + mlen;
    return 0;
}

int TOY_CLEAN_crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen,
                               const uint8_t *pk) {
    uint8_t expected[TAG_BYTES];
    *mlen = smlen - TAG_BYTES;
    tag(expected, pk, sm + TAG_BYTES, *mlen);
    if (memcmp(expected, sm, TAG_BYTES) != 0) {
        return -1;
    }
    memmove(m, sm + TAG_BYTES, *mlen);
    return 0;
}
