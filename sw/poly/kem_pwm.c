/* ML-KEM's products of degree-1 polynomials, and its sums. */
#include "kem_field.h"
#include "kem_poly.h"

/* Pairs 2i and 2i + 1 have opposite gammas. */
static const uint32_t gammas[KEM_PAIRS / 2] = {KEM_GAMMAS};

void lpq_kem_twist(kem_twisted *out, const kem_poly *b) {
    const uint32_t constant = kq_opaque(KEM_TWIST);
    for (int i = 0; i < KEM_PAIRS; i += 2) {
#pragma GCC unroll 2
        for (int n = i; n < i + 2; n++) {
            const uint32_t b1 = b->c[2 * n + 1], low = kq_mul(b->c[2 * n], constant);
            out->even.pairs[n] = low | kq_mul(n > i ? MLKEM_Q - b1 : b1, gammas[i / 2]) << 16;
            out->odd.pairs[n] = kq_mul(b1, constant) | low << 16;
        }
    }
}

/* Eight products of 12 bits need one reduction. */
LPQ_INLINE void dot(kem_poly *out, const kem_poly *a, const kem_twisted *b, unsigned count) {
    const uint32_t q_inverse = kq_opaque(KQ_Q_INVERSE);
    for (int i = 0; i < MLKEM_N; i += 2) {
        uint32_t even = 0, odd = 0;
#pragma GCC unroll 4
        for (unsigned n = 0; n < count; n++) {
            const uint32_t a0 = a[n].c[i], a1 = a[n].c[i + 1], b0 = b[n].even.c[i];
            even += a0 * b0 + a1 * b[n].even.c[i + 1];
            odd += a0 * b[n].odd.c[i] + a1 * b0;
        }
        out->pairs[i / 2] = kq_mul(even, q_inverse) | kq_mul(odd, q_inverse) << 16;
    }
}

void lpq_kem_dot(kem_poly *out, const kem_poly *a, const kem_twisted *b, unsigned count) {
    if (count == 1) {
        dot(out, a, b, 1);
    } else if (count == 2) {
        dot(out, a, b, 2);
    } else if (count == 3) {
        dot(out, a, b, 3);
    } else {
        dot(out, a, b, 4);
    }
}

void lpq_kem_add(kem_poly *a, const kem_poly *b) {
#pragma GCC unroll 4
    for (int i = 0; i < KEM_PAIRS; i++) {
        a->pairs[i] = kq_pair_fold(a->pairs[i] + b->pairs[i]);
    }
}

void lpq_kem_sub(kem_poly *a, const kem_poly *b) {
#pragma GCC unroll 4
    for (int i = 0; i < KEM_PAIRS; i++) {
        a->pairs[i] = kq_pair_fold(a->pairs[i] + KQ_BOTH(MLKEM_Q) - b->pairs[i]);
    }
}
