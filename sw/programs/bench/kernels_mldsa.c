/* ML-DSA's kernels on the backends that keep polynomials in RAM. */
#include <string.h>

#include "kernels.h"
#include "poly.h"

static poly matrix[KERNEL_MAX_ROWS * KERNEL_MAX_COLUMNS];
static poly vector[KERNEL_MAX_COLUMNS], result[KERNEL_MAX_ROWS];
static poly *const operands[] = {matrix, vector, result};

void kernel_put(enum kernel_operand operand, unsigned index, const int32_t *coefficients) {
    memcpy(operands[operand][index].c, coefficients, KERNEL_N * sizeof *coefficients);
}

void kernel_get(int32_t *coefficients, enum kernel_operand operand, unsigned index) {
    memcpy(coefficients, operands[operand][index].c, KERNEL_N * sizeof *coefficients);
}

void kernel_forward(void) {
    lpq_ntt(vector, vector);
}

void kernel_multiply(unsigned rows, unsigned columns) {
    for (unsigned row = 0; row < rows; row++) {
        lpq_pwm(&result[row], &matrix[row * columns], vector, columns);
    }
}

void kernel_invert(unsigned rows) {
    for (unsigned row = 0; row < rows; row++) {
        lpq_ntt_inverse(&result[row]);
    }
}

int kernel_finish(void) {
    return 0;
}
