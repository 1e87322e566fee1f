/* Serves the host's requests: fill a buffer, make one measured call, send a buffer back.
 * The inputs all arrive over the UART, so one image serves every key and message. */
#include "bench.h"

#define PAINT 0xa5c3e187u

uint8_t bench_marker;

static uint32_t receive_word(void) {
    uint32_t word;
    hal_uart_read_bytes((uint8_t *)&word, sizeof word);
    return word;
}

static void load(bench_buffer *buffer) {
    buffer->length = receive_word();
    if (buffer->length > buffer->capacity) {
        hal_exit(1);
    }
    hal_uart_read_bytes(buffer->data, buffer->length);
}

/* Paints at most `depth` bytes of stack: painting all of RAM would take longer than the engine
 * takes for ten signatures. */
static __attribute__((noinline)) void call(enum bench_op op) {
    unsigned alg = hal_uart_read();
    bench_marker = hal_uart_read();
    uint32_t depth = receive_word();
    uint32_t room = hal_get_stack_size();
    bench_sample sample = {.status = BENCH_ABSENT};

    volatile uint32_t *top = 0;
    __asm__ volatile("mv %0, sp" : "=r"(top));
    volatile uint32_t *bottom = top - (depth < room ? depth : room) / sizeof *top;
    for (volatile uint32_t *word = bottom; word < top; word++) {
        *word = PAINT;
    }
    bench_call(op, alg, &sample);
    if (depth > 0) {
        hal_dcache_invalidate(); /* The engine writes to buffers on the stack. */
    }
    while (bottom < top && *bottom == PAINT) {
        bottom++;
    }
    uint32_t used = (uint32_t)(top - bottom) * sizeof *top;

    hal_uart_write(BENCH_REPLY);
    hal_uart_write_bytes((const uint8_t *)&sample, sizeof sample);
    hal_uart_write_bytes((const uint8_t *)&used, sizeof used);
}

int main(void) {
    for (;;) {
        uint8_t request = hal_uart_read();
        uint8_t operand = hal_uart_read();
        if (request == BENCH_CALL) {
            call(operand);
        } else if (request == BENCH_LOAD && operand < BENCH_BUFFERS) {
            load(&bench_buffers[operand]);
        } else if (request == BENCH_DUMP && operand < BENCH_BUFFERS) {
            const bench_buffer *buffer = &bench_buffers[operand];
            hal_uart_write_bytes((const uint8_t *)&buffer->length, sizeof buffer->length);
            hal_uart_write_bytes(buffer->data, buffer->length);
        } else {
            return request != BENCH_QUIT;
        }
    }
}
