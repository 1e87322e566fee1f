#include "model_ring.h"

enum { ZETA = 17, HALF_N_INVERSE = 3303 };

/* zeta^BitRev7(i). */
static int64_t twiddle(int i) {
    int64_t result = 1, power = ZETA;
    for (int bit = 6; bit >= 0; bit--, power = model_kem_mod(power * power))
        if (i >> bit & 1)
            result = model_kem_mod(result * power);
    return result;
}

int32_t model_kem_gamma(int i) {
    return model_kem_mod(twiddle(i) * twiddle(i) * ZETA);
}

/* FIPS 203, Algorithm 9. */
void model_kem_ntt(model_poly f) {
    for (int i = 1, length = MODEL_N / 2; length >= 2; length /= 2) {
        for (int32_t *block = f; block != f + MODEL_N; block += 2 * length) {
            const int64_t zeta = twiddle(i++);
            for (int32_t *x = block; x != block + length; x++) {
                const int64_t t = zeta * x[length];
                x[length] = model_kem_mod(*x - t);
                *x = model_kem_mod(*x + t);
            }
        }
    }
}

/* Algorithm 10. */
void model_kem_intt(model_poly f) {
    for (int i = MODEL_N / 2 - 1, length = 2; length < MODEL_N; length *= 2) {
        for (int32_t *block = f; block != f + MODEL_N; block += 2 * length) {
            const int64_t zeta = twiddle(i--);
            for (int32_t *x = block; x != block + length; x++) {
                const int64_t t = *x;
                *x = model_kem_mod(t + x[length]);
                x[length] = model_kem_mod(zeta * (x[length] - t));
            }
        }
    }
    for (int j = 0; j < MODEL_N; j++)
        f[j] = model_kem_mod((int64_t)HALF_N_INVERSE * f[j]);
}
