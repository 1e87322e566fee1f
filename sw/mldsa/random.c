#include "litepqc/random.h"

/* A program that brings no source of randomness gets errors, never weak keys. */
__attribute__((weak)) int randombytes(uint8_t *out, size_t len) {
    (void)out;
    (void)len;
    return -1;
}
