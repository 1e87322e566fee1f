/* Does one thing to the SoC for each letter that it receives. */
#include <errno.h>
#include <stdio.h>

#include "hal.h"
#include "soc.h"

#define WORD(address) (*(volatile uint32_t *)(address))

static volatile uint8_t odd_sized[7] = {1, 2, 3, 4, 5, 6, 7};
static volatile uint8_t zeros[1001];
static volatile uint32_t word = 0x11223344;
static volatile uintptr_t misaligned = LITEPQC_RAM_BASE + 1;
static volatile uintptr_t unmapped = 0x30000000;

static unsigned sum(const volatile uint8_t *bytes, size_t length) {
    unsigned total = 0;
    while (length--) {
        total += *bytes++;
    }
    return total;
}

static __attribute__((noinline)) unsigned use_stack(size_t length) {
    volatile uint8_t frame[length];
    for (size_t i = 0; i < length; i++) {
        frame[i] = 1;
    }
    return sum(frame, length);
}

static void measure_timer(void) {
    WORD(LITEPQC_CSR_TIMER0_LOAD) = 100000;
    WORD(LITEPQC_CSR_TIMER0_EN) = 1;
    const uint64_t start = hal_cycles();
    while (hal_cycles() - start < 5000) {
    }
    WORD(LITEPQC_CSR_TIMER0_UPDATE_VALUE) = 1;
    hal_print_decimal(100000 - WORD(LITEPQC_CSR_TIMER0_VALUE));
}

static void echo(void) {
    uint8_t buffer[256];
    hal_uart_read_bytes(buffer, sizeof buffer);
    hal_uart_write_bytes(buffer, sizeof buffer);
}

static void read_noise(void) {
    uint8_t noise[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    printf("%d ", hal_entropy_read(noise, sizeof noise));
    for (size_t i = 0; i < sizeof noise; i++) {
        printf("%02x", noise[i]);
    }
}

int main(void) {
    for (;;) {
        switch (hal_uart_read()) {
        case 'v':
            printf("%u %u %d", sum(odd_sized, sizeof odd_sized), sum(zeros, sizeof zeros), errno);
            break;
        case 'w':
            hal_dcache_invalidate();
            hal_print_hex(word);
            break;
        case 'd':
            hal_print_decimal(UINT64_MAX);
            break;
        case 'e':
            echo();
            break;
        case 'n':
            read_noise();
            break;
        case 't':
            measure_timer();
            break;
        case 'k':
            hal_spraystack();
            use_stack(3000);
            hal_print_decimal(hal_checkstack());
            break;
        case 'p':
            hal_mark(7);
            use_stack(1000);
            hal_mark(0);
            break;
        case 'o':
            use_stack(hal_get_stack_size() + 16);
            break;
        case 'i':
            __asm__ volatile(".word 0");
            break;
        case 'm':
            WORD(misaligned) = 0;
            break;
        case 'b':
            word = WORD(unmapped);
            break;
        case 'l':
            for (;;) {
            }
        default:
            return 42;
        }
        hal_uart_write('\n');
    }
}
