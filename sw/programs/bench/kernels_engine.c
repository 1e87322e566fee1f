/* Both schemes' kernels in the engine. The longest queues under a hundred commands. */
#include "driver.h"
#include "kernels.h"

/* A product reads three different banks. */
enum {
    MATRIX = ENGINE_BANK0_BASE,
    VECTOR = ENGINE_BANK1_BASE,
    RESULT = ENGINE_BANK2_BASE,
    TWISTED = ENGINE_BANK3_BASE,
};
static const uint8_t bases[] = {MATRIX, VECTOR, RESULT};

void kernel_put(enum kernel_operand operand, unsigned index, const int32_t *coefficients) {
    engine_source(coefficients, KERNEL_N * sizeof *coefficients);
    engine_push(ENGINE_CMD_UNPACK(bases[operand] + index, ENGINE_FORMAT_WORD));
}

void kernel_get(int32_t *coefficients, enum kernel_operand operand, unsigned index) {
    engine_target(coefficients, KERNEL_N * sizeof *coefficients);
    engine_push(ENGINE_CMD_PACK(bases[operand] + index, ENGINE_FORMAT_WORD));
}

void kernel_forward(void) {
    if (kernel_kem) {
        engine_push(ENGINE_CMD_KEM_NTT(VECTOR, VECTOR));
    } else {
        engine_push(ENGINE_CMD_NTT(VECTOR, VECTOR));
    }
}

static void accumulate(unsigned sum, unsigned entry, unsigned column) {
    if (!kernel_kem) {
        if (column == 0) {
            engine_push(ENGINE_CMD_MUL(sum, entry, VECTOR));
        } else {
            engine_push(ENGINE_CMD_MUL_ADD(sum, sum, entry, VECTOR + column));
        }
        return;
    }
    if (sum == RESULT) {
        engine_push(ENGINE_CMD_KEM_TWIST(TWISTED + column, VECTOR + column));
    }
    if (column == 0) {
        engine_push(ENGINE_CMD_KEM_MUL_EVEN(sum, entry, VECTOR));
    } else {
        engine_push(ENGINE_CMD_KEM_MUL_ADD_EVEN(sum, sum, entry, VECTOR + column));
    }
    engine_push(ENGINE_CMD_KEM_MUL_ADD_ODD(sum, sum, entry, TWISTED + column));
}

void kernel_multiply(unsigned rows, unsigned columns) {
    for (unsigned row = 0; row < rows; row++) {
        for (unsigned column = 0; column < columns; column++) {
            accumulate(RESULT + row, MATRIX + row * columns + column, column);
        }
    }
}

void kernel_invert(unsigned rows) {
    for (unsigned slot = RESULT; slot < RESULT + rows; slot++) {
        if (kernel_kem) {
            engine_push(ENGINE_CMD_KEM_INTT(slot, slot));
        } else {
            engine_push(ENGINE_CMD_INTT(slot, slot));
        }
    }
}

int kernel_finish(void) {
    return engine_wait(NULL);
}
