/* Exposes the rounding of single coefficients, for every r in [0, q). */
#include "field.h"

enum { POWER2_HIGH, POWER2_LOW, HIGH, LOW, HIGH_ALONE, USE_HINT, RESULTS };

/* out[result][r], computed from r - offset so that negative inputs are covered too. */
void probe_rounding(int32_t (*out)[MLDSA_Q], int32_t gamma2, int32_t offset) {
    for (int32_t r = 0; r < MLDSA_Q; r++) {
        int32_t a = r > 0 ? r - offset : 0;
        fq_power2round(&out[POWER2_HIGH][r], &out[POWER2_LOW][r], a);
        fq_decompose(&out[HIGH][r], &out[LOW][r], a, gamma2);
        out[HIGH_ALONE][r] = fq_high_bits(a, gamma2);
        out[USE_HINT][r] = fq_use_hint(a, gamma2);
    }
}

int32_t probe_make_hint(int32_t high, int32_t low, int32_t gamma2) {
    return fq_make_hint(high, low, gamma2);
}
