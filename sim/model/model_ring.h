/* The engine model's arithmetic, as FIPS 204 and 203 have it. Coefficients are in [0, q). */
#ifndef LITEPQC_MODEL_RING_H
#define LITEPQC_MODEL_RING_H

#include <stdint.h>

enum { MODEL_N = 256, MODEL_Q = 8380417, MODEL_D = 13 };

typedef int32_t model_poly[MODEL_N];

static inline int32_t model_mod(int64_t x) {
    const int32_t r = (int32_t)(x % MODEL_Q);
    return r < 0 ? r + MODEL_Q : r;
}

/* r mod± m, for r >= 0. */
static inline int32_t model_centre(int32_t r, int32_t m) {
    r %= m;
    return r > m / 2 ? r - m : r;
}

void model_ntt(model_poly w);
void model_intt(model_poly w);
int32_t model_high_bits(int32_t r, int32_t gamma2);
int32_t model_low_bits(int32_t r, int32_t gamma2);
int32_t model_use_hint(int32_t hint, int32_t r, int32_t gamma2);

/* ML-KEM's ring. */

enum { MODEL_KEM_Q = 3329 };

static inline int32_t model_kem_mod(int64_t x) {
    const int32_t r = (int32_t)(x % MODEL_KEM_Q);
    return r < 0 ? r + MODEL_KEM_Q : r;
}

void model_kem_ntt(model_poly f);
void model_kem_intt(model_poly f);
/* The constant of the i-th product of degree one. */
int32_t model_kem_gamma(int i);

#endif
