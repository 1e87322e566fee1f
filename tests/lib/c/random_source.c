/* A source of randomness that tests control. */
#include <string.h>

#include "litepqc/random.h"

int random_byte = 0x5A;
int random_fails;

int randombytes(uint8_t *out, size_t len) {
    memset(out, random_byte, len);
    return random_fails;
}
