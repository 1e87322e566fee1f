/* Multiplies two polynomials modulo Falcon's prime on the polymul peripheral. */
#include <stdio.h>

#include "polymul.h"

int main(void) {
    /* (3 + X^255)(5 + 2X) = 15 + 6X + 5X^255 + 2X^256, and X^256 = -1. */
    static const uint32_t a[POLYMUL_N] = {[0] = 3, [255] = 1}, b[POLYMUL_N] = {5, 2};
    static uint32_t product[POLYMUL_N];

    if (polymul_set_modulus(12289) != LITEPQC_OK || polymul_multiply(product, a, b) != LITEPQC_OK) {
        return 1;
    }
    for (unsigned i = 0; i < POLYMUL_N; i++) {
        if (product[i]) {
            printf("X^%u: %u\n", i, (unsigned)product[i]);
        }
    }
    return 0;
}
