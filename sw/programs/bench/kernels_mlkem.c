/* ML-KEM's kernels on the backends that keep polynomials in RAM. */
#include "kem_poly.h"
#include "kernels.h"

static kem_poly matrix[MLKEM_MAX_K * MLKEM_MAX_K], vector[MLKEM_MAX_K], result[MLKEM_MAX_K];
static kem_twisted twisted[MLKEM_MAX_K];
static kem_poly *const operands[] = {matrix, vector, result};

void kernel_put(enum kernel_operand operand, unsigned index, const int32_t *coefficients) {
    for (int i = 0; i < KERNEL_N; i++) {
        operands[operand][index].c[i] = (uint16_t)coefficients[i];
    }
}

void kernel_get(int32_t *coefficients, enum kernel_operand operand, unsigned index) {
    for (int i = 0; i < KERNEL_N; i++) {
        coefficients[i] = operands[operand][index].c[i];
    }
}

void kernel_forward(void) {
    lpq_kem_ntt(vector);
}

void kernel_multiply(unsigned rows, unsigned columns) {
    for (unsigned column = 0; column < columns; column++) {
        lpq_kem_twist(&twisted[column], &vector[column]);
    }
    for (unsigned row = 0; row < rows; row++) {
        lpq_kem_dot(&result[row], &matrix[row * columns], twisted, columns);
    }
}

void kernel_invert(unsigned rows) {
    for (unsigned row = 0; row < rows; row++) {
        lpq_kem_ntt_inverse(&result[row]);
    }
}

int kernel_finish(void) {
    return 0;
}
