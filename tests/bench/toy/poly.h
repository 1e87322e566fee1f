#ifndef TOY_POLY_H
#define TOY_POLY_H

#include <stdint.h>

#define N 256
#define Q 8380417

typedef struct {
    int32_t coeffs[N];
} poly;

void TOY_CLEAN_ntt(int32_t a[N]);
void TOY_CLEAN_invntt_tomont(int32_t a[N]);
void TOY_CLEAN_poly_pointwise_montgomery(poly *c, const poly *a, const poly *b);

#endif
