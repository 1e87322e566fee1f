/* Paints the stack just below main's frame, and counts the paint before and after it is wiped. */
#include <stdio.h>

#include "secret.h"

#define WORDS 256
#define PAINT 0x5EC2E75Eu

LPQ_INLINE int painted(const volatile uint32_t *words) {
    int bytes = 0;
    for (int i = 0; i < WORDS; i++) {
        bytes += words[i] == PAINT ? 4 : 0;
    }
    return bytes;
}

int main(void) {
    volatile uint32_t *below;
    __asm__ volatile("addi %0, sp, %1" : "=r"(below) : "i"(-4 * WORDS));
    for (int i = 0; i < WORDS; i++) {
        below[i] = PAINT;
    }
    const int before = painted(below);
    lpq_wipe_stack();
    printf("%d painted, %d left\n", before, painted(below));
    return 0;
}
