#include "model_ring.h"

enum { ZETA = 1753, N_INVERSE = 8347681 };

/* zeta^BitRev8(m). */
static int64_t twiddle(int m) {
    static int32_t table[MODEL_N];
    if (table[0] == 0) {
        int32_t power = 1;
        for (int exponent = 0; exponent < MODEL_N; exponent++) {
            int reversed = 0;
            for (int bit = 0; bit < 8; bit++)
                reversed |= (exponent >> bit & 1) << (7 - bit);
            table[reversed] = power;
            power = model_mod((int64_t)power * ZETA);
        }
    }
    return table[m];
}

/* Algorithm 41. */
void model_ntt(model_poly w) {
    for (int m = 0, length = MODEL_N / 2; length >= 1; length /= 2) {
        for (int start = 0; start < MODEL_N; start += 2 * length) {
            const int64_t z = twiddle(++m);
            for (int j = start; j < start + length; j++) {
                const int64_t t = z * w[j + length];
                w[j + length] = model_mod(w[j] - t);
                w[j] = model_mod(w[j] + t);
            }
        }
    }
}

/* Algorithm 42. */
void model_intt(model_poly w) {
    for (int m = MODEL_N, length = 1; length < MODEL_N; length *= 2) {
        for (int start = 0; start < MODEL_N; start += 2 * length) {
            const int64_t z = -twiddle(--m);
            for (int j = start; j < start + length; j++) {
                const int32_t t = w[j];
                w[j] = model_mod(t + w[j + length]);
                w[j + length] = model_mod(z * (t - w[j + length]));
            }
        }
    }
    for (int j = 0; j < MODEL_N; j++)
        w[j] = model_mod((int64_t)N_INVERSE * w[j]);
}

/* Algorithms 36 to 38. */
int32_t model_high_bits(int32_t r, int32_t gamma2) {
    const int32_t r0 = model_centre(r, 2 * gamma2);
    return r - r0 == MODEL_Q - 1 ? 0 : (r - r0) / (2 * gamma2);
}

int32_t model_low_bits(int32_t r, int32_t gamma2) {
    const int32_t r0 = model_centre(r, 2 * gamma2);
    return r - r0 == MODEL_Q - 1 ? r0 - 1 : r0;
}

/* Algorithm 40. */
int32_t model_use_hint(int32_t hint, int32_t r, int32_t gamma2) {
    const int32_t m = (MODEL_Q - 1) / (2 * gamma2);
    const int32_t step = model_low_bits(r, gamma2) > 0 ? 1 : m - 1;
    return (model_high_bits(r, gamma2) + hint * step) % m;
}
