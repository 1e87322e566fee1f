/* Makes polymul's calls for test_polymul.py: a letter and three words in, a status word out. */
#include "hal.h"
#include "polymul.h"

static uint32_t a[POLYMUL_N], b[POLYMUL_N];

static litepqc_status call(uint8_t letter, const uint32_t *x) {
    switch (letter) {
    case 'q':
        return polymul_set_modulus(x[0]);
    case 'm':
        return polymul_multiply(a, a, b);
    case 'w':
        return polymul_write(x[0], a);
    case 'r':
        return polymul_read(x[0], a);
    case 'f':
        return polymul_forward(x[0], x[1]);
    case 'i':
        return polymul_inverse(x[0], x[1]);
    case 'p':
        return polymul_pointwise(x[0], x[1], x[2]);
    case 'z':
        return polymul_wipe();
    case 'a':
    case 'b':
        hal_uart_read_bytes((uint8_t *)(letter == 'a' ? a : b), sizeof a);
        return LITEPQC_OK;
    case 'A':
        hal_uart_write_bytes((const uint8_t *)a, sizeof a);
        return LITEPQC_OK;
    default:
        hal_exit(0);
    }
}

int main(void) {
    for (;;) {
        uint32_t arguments[3] = {0};
        const uint8_t letter = hal_uart_read();
        hal_uart_read_bytes((uint8_t *)arguments, sizeof arguments);
        const int32_t status = call(letter, arguments);
        hal_uart_write_bytes((const uint8_t *)&status, sizeof status);
    }
}
