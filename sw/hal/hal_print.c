/* The parts of the HAL that are the same on every target. */
#include "hal.h"

void hal_print(const char *text) {
    while (*text != '\0') {
        hal_uart_write((uint8_t)*text++);
    }
}

/* By subtraction, so that no image needs a division routine. */
void hal_print_decimal(uint64_t value) {
    uint64_t powers[20] = {1};
    int top = 0;
    while (top < 19 && powers[top] * 10 <= value) {
        powers[top + 1] = powers[top] * 10;
        top++;
    }
    for (; top >= 0; top--) {
        uint8_t digit = '0';
        for (; value >= powers[top]; value -= powers[top]) {
            digit++;
        }
        hal_uart_write(digit);
    }
}

void hal_print_hex(uint32_t value) {
    for (int shift = 28; shift >= 0; shift -= 4) {
        hal_uart_write((uint8_t) "0123456789abcdef"[value >> shift & 15]);
    }
}

void hal_setup(const enum clock_mode clock) {
    (void)clock;
}

void hal_send_str(const char *text) {
    hal_print(text);
    hal_uart_write('\n');
}

uint64_t hal_get_time(void) {
    return hal_cycles();
}
