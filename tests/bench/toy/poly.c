/* FIPS 204's Algorithms 41 and 42, with the reference code's names and Montgomery factors. */
#include "poly.h"

#define R 4193792         /* 2^32 mod Q */
#define R_INVERSE 8265825 /* 2^-32 mod Q */
#define N_INVERSE 8347681

static int32_t times(int32_t a, int32_t b) {
    return (int32_t)((int64_t)a * b % Q);
}

static int32_t zeta(unsigned index) {
    int32_t result = 1, power = 1753;
    for (unsigned bit = N / 2; bit > 0; bit /= 2, power = times(power, power)) {
        result = index & bit ? times(result, power) : result;
    }
    return result;
}

void TOY_CLEAN_ntt(int32_t a[N]) {
    for (unsigned m = 0, length = N / 2; length > 0; length /= 2) {
        for (int32_t *x = a; x < a + N; x += length) {
            const int32_t z = zeta(++m);
            for (const int32_t *end = x + length; x < end; x++) {
                int32_t t = times(z, x[length]);
                x[length] = *x - t;
                *x += t;
            }
        }
    }
}

void TOY_CLEAN_invntt_tomont(int32_t a[N]) {
    for (unsigned m = N, length = 1; length < N; length *= 2) {
        for (int32_t *x = a; x < a + N; x += length) {
            const int32_t z = -zeta(--m);
            for (const int32_t *end = x + length; x < end; x++) {
                int32_t t = *x - x[length];
                *x += x[length];
                x[length] = times(z, t);
            }
        }
    }
    for (int i = 0; i < N; i++) {
        a[i] = times(a[i], times(N_INVERSE, R));
    }
}

void TOY_CLEAN_poly_pointwise_montgomery(poly *c, const poly *a, const poly *b) {
    for (int i = 0; i < N; i++) {
        c->coeffs[i] = times(times(a->coeffs[i], b->coeffs[i]), R_INVERSE);
    }
}
