/* Leaks for the disassembly scan to find. */
#include <stdint.h>

uint64_t planted_divisions(uint64_t wide, uint32_t secret, uint32_t modulus) {
    return wide / modulus + secret % modulus;
}
