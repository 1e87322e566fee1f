/* What kernels.c needs of a backend and a scheme. One of the kernels_*.c files defines it. */
#ifndef LITEPQC_BENCH_KERNELS_H
#define LITEPQC_BENCH_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

#define KERNEL_N 256
#define KERNEL_MAX_ROWS 8
#define KERNEL_MAX_COLUMNS 7

enum kernel_operand { KERNEL_MATRIX, KERNEL_VECTOR, KERNEL_RESULT };

/* Whether the ring is ML-KEM's. */
extern bool kernel_kem;

/* These may only queue their work, until kernel_finish gives its status. */
void kernel_put(enum kernel_operand operand, unsigned index, const int32_t *coefficients);
void kernel_get(int32_t *coefficients, enum kernel_operand operand, unsigned index);
/* The NTT of the vector's first polynomial, in place. */
void kernel_forward(void);
/* result = matrix times vector, in the NTT domain. */
void kernel_multiply(unsigned rows, unsigned columns);
/* The inverse NTT of the result, in place. */
void kernel_invert(unsigned rows);
int kernel_finish(void);

#endif
