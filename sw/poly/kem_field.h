/* Arithmetic modulo 3329, mostly on pairs: two unsigned 16-bit coefficients in a word. Nothing
 * here branches on its operands. */
#ifndef LITEPQC_KEM_FIELD_H
#define LITEPQC_KEM_FIELD_H

#include "kem_params.h"
#include "kem_tables.h"
#include "options.h"
#include "secret.h"

#define KQ_BOTH(value) ((uint32_t)(value)*0x10001u)

LPQ_INLINE uint32_t kq_opaque(uint32_t value) {
    return (uint32_t)lpq_opaque((int32_t)value);
}

LPQ_INLINE uint32_t kq_high_product(uint32_t a, uint32_t b) {
    return (uint32_t)((uint64_t)a * b >> 32);
}

/* a w mod q in two multiplications, for factor = ceil(2^32 w / q) and a < 2^20: the low word of
 * a factor is the fraction of a w / q. With KQ_Q_INVERSE it gives -a / 2^32 mod q, for any a. */
LPQ_INLINE uint32_t kq_mul(uint32_t a, uint32_t factor) {
    return kq_high_product(a * factor, kq_opaque(MLKEM_Q));
}

/* Both halves, of any size, times a constant, to [0, q). */
LPQ_INLINE uint32_t kq_pair_mul(uint32_t pair, uint32_t factor) {
    return kq_mul(pair & 0xFFFF, factor) | kq_mul(pair >> 16, factor) << 16;
}

/* Both halves from [0, 2q) to [0, q). */
LPQ_INLINE uint32_t kq_pair_fold(uint32_t pair) {
    uint32_t over = (pair + KQ_BOTH(0x8000 - MLKEM_Q)) >> 15 & KQ_BOTH(1);
    return pair - over * kq_opaque(MLKEM_Q);
}

/* Compress (FIPS 203, 4.7) of a in [0, q). The error of ceil(2^40 / q), times a dividend under
 * 2^23, cannot reach a quotient. */
LPQ_INLINE uint32_t kq_compress(uint32_t a, unsigned bits, uint32_t reciprocal) {
    return kq_high_product((a << bits) + MLKEM_Q / 2, reciprocal) >> 8 & ((1u << bits) - 1);
}

#define KQ_RECIPROCAL ((uint32_t)((1ull << 40) / MLKEM_Q + 1))

/* Decompress (4.8). */
LPQ_INLINE uint32_t kq_decompress(uint32_t field, unsigned bits, uint32_t q) {
    return (field * q + (1u << (bits - 1))) >> bits;
}

#endif
