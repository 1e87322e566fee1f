/* Known-answer tests of everything that a signature passes through. */
#ifndef SIGNER_SELFTEST_H
#define SIGNER_SELFTEST_H

#include <stdint.h>

#define SELFTEST_ALL 0xFFFF

/* Sets of wire_check bits. */
typedef struct {
    uint16_t run, failed;
} selftest_result;

/* Runs those of the checks that apply to this backend. Releases the arena. */
selftest_result selftest_run(unsigned checks);

#define SELFTEST_FIRST_OPERAND 0x9E3779B9u

/* Operands and checksums that need no multiplier: Marsaglia's xorshift, and rotate and add. */
static inline uint32_t selftest_operand(uint32_t *x) {
    *x ^= *x << 13;
    *x ^= *x >> 17;
    return *x ^= *x << 5;
}

static inline uint32_t selftest_fold(uint32_t sum, uint32_t value) {
    return (sum << 7 | sum >> 25) + value;
}

#endif
