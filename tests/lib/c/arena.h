/* Hands out buffers between guard bytes, the nth at (offset + n * step) mod 8. */
#ifndef TEST_ARENA_H
#define TEST_ARENA_H

#include <string.h>

#include "hal.h"

#define EXPECT(condition)                                                                          \
    if (!(condition)) {                                                                            \
        hal_exit(__LINE__);                                                                        \
    }

enum { GUARD = 0xC3, BUFFERS = 12 };

static _Alignas(8) uint8_t arena[21000];
static size_t used, ends[BUFFERS], starts[BUFFERS], count;
static unsigned offset, step;

static uint8_t *take(size_t len) {
    size_t start = used + 8 + (offset + count * step) % 8;
    size_t next = (start + len + 15) / 8 * 8;
    EXPECT(count < BUFFERS && next <= sizeof arena);
    memset(arena + used, GUARD, start - used);
    memset(arena + start + len, GUARD, next - start - len);
    starts[count] = start;
    ends[count++] = start + len;
    used = next;
    return arena + start;
}

static uint8_t *receive(size_t len) {
    uint8_t *bytes = take(len);
    hal_uart_read_bytes(bytes, len);
    return bytes;
}

static void check_guards(void) {
    for (size_t n = 0; n <= count; n++) {
        for (size_t i = n > 0 ? ends[n - 1] : 0; i < (n < count ? starts[n] : used); i++) {
            EXPECT(arena[i] == GUARD);
        }
    }
}

#endif
