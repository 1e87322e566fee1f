/* ML-KEM's NTT. Neighbours share their twiddle factors, so it is a transform of 128 pairs, in two
 * passes of 3 and 4 merged layers. Sums are reduced lazily: a half holds up to 19q. */
#include "kem_field.h"
#include "kem_poly.h"

static const uint32_t zetas[KEM_PAIRS] = {KEM_ZETAS};

LPQ_INLINE void load(uint32_t *x, int count, const uint32_t *from, int stride) {
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) {
        x[i] = from[i * stride];
    }
}

LPQ_INLINE void store(uint32_t *to, int stride, const uint32_t *x, int count) {
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) {
        to[i * stride] = x[i];
    }
}

LPQ_INLINE void scale(uint32_t *x, int count, uint32_t factor) {
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) {
        x[i] = kq_pair_mul(x[i], factor);
    }
}

/* (a, b) becomes (a + z b, a - z b), for operands `span` apart. Requires a >= q. */
LPQ_INLINE void forward_layer(uint32_t *x, int count, int span, const uint32_t *z) {
#pragma GCC unroll 8
    for (int n = 0; n < count / 2; n++) {
        uint32_t *a = &x[n + (n & -span)], product = kq_pair_mul(a[span], z[n / span]);
        a[span] = *a - product;
        *a += product;
    }
}

void lpq_kem_ntt(kem_poly *a) {
    for (int i = 0; i < 16; i++) {
        uint32_t x[8];
        load(x, 8, &a->pairs[i], 16);
#pragma GCC unroll 4
        for (int n = 0; n < 4; n++) {
            x[n] += KQ_BOTH(7 * MLKEM_Q); /* Every result inherits it, and loses q a layer. */
        }
        forward_layer(x, 8, 4, &zetas[1]);
        forward_layer(x, 8, 2, &zetas[2]);
        forward_layer(x, 8, 1, &zetas[4]);
        store(&a->pairs[i], 16, x, 8);
    }
    for (int node = 8; node < 16; node++) {
        uint32_t x[16], *block = &a->pairs[16 * (node - 8)];
        load(x, 16, block, 1);
        forward_layer(x, 16, 8, &zetas[node]);
        forward_layer(x, 16, 4, &zetas[2 * node]);
        forward_layer(x, 16, 2, &zetas[4 * node]);
        forward_layer(x, 16, 1, &zetas[8 * node]);
        scale(x, 16, kq_opaque(KQ_ONE));
        store(block, 1, x, 16);
    }
}

/* (a, b) becomes (a + b, z (b - a)), with the factors in reverse. Requires a and b below 8q. */
LPQ_INLINE void inverse_layer(uint32_t *x, int count, int span, const uint32_t *z) {
#pragma GCC unroll 8
    for (int n = 0; n < count / 2; n++) {
        uint32_t *a = &x[n + (n & -span)], b = a[span];
        a[span] = kq_pair_mul(b + KQ_BOTH(8 * MLKEM_Q) - *a, z[(count / 2 - 1 - n) / span]);
        *a += b;
    }
}

void lpq_kem_ntt_inverse(kem_poly *a) {
    for (int node = 15; node >= 8; node--) {
        uint32_t x[16], *block = &a->pairs[16 * (15 - node)];
        load(x, 16, block, 1);
        inverse_layer(x, 16, 1, &zetas[8 * node]);
        inverse_layer(x, 16, 2, &zetas[4 * node]);
        inverse_layer(x, 16, 4, &zetas[2 * node]);
        inverse_layer(x, 16, 8, &zetas[node]);
        scale(x, 4, kq_opaque(KQ_ONE)); /* The others are below 2q. */
        store(block, 1, x, 16);
    }
    const uint32_t root = kq_opaque(KEM_SCALED_ROOT);
    for (int i = 0; i < 16; i++) {
        uint32_t x[8];
        load(x, 8, &a->pairs[i], 16);
        inverse_layer(x, 8, 1, &zetas[4]);
        inverse_layer(x, 8, 2, &zetas[2]);
        inverse_layer(x, 8, 4, &root);
        scale(x, 4, kq_opaque(KEM_SCALE));
        store(&a->pairs[i], 16, x, 8);
    }
}
