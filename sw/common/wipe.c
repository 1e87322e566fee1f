#include "secret.h"

/* Deeper than any call below a step. Host compilers and sanitizers make larger frames. */
#ifdef __riscv
#define STACK_WIPE_BYTES 1024
#else
#define STACK_WIPE_BYTES 4096
#endif

void litepqc_wipe(void *buffer, size_t len) {
    volatile uint8_t *bytes = buffer;
    for (; len > 0 && !lpq_aligned((const void *)bytes); len--) {
        *bytes++ = 0;
    }
    volatile lpq_word *words = lpq_zero_blocks((volatile lpq_word *)bytes, len);
    if (len & 32) {
        lpq_zero_eight(words);
        words += 8;
    }
    for (len %= 32; len >= 4; len -= 4) {
        *words++ = 0;
    }
    bytes = (volatile uint8_t *)words;
    for (; len > 0; len--) {
        *bytes++ = 0;
    }
}

__attribute__((noinline)) void lpq_wipe_stack(void) {
    LPQ_WIPE_FRAME(STACK_WIPE_BYTES);
}
