/* Subject: single kernels. INPUT holds the rows and columns of the matrix, the operands come from
 * SEED, and OUTPUT gets the result, out of the NTT domain unless the kernel is the NTT itself.
 *
 * The engine keeps polynomials in its slots, so its samples run from the first command until it is
 * idle. The other backends' run from RAM to RAM. */
#include <string.h>

#include "bench.h"
#include "litepqc/hash.h"
#include "params.h"

#define MAX_ROWS 8
#define MAX_COLUMNS 7
#define BLOCK_BYTES 136

#ifdef LITEPQC_BACKEND_ENGINE
#include "driver.h"

/* A product reads three different banks. */
enum { MATRIX = ENGINE_BANK0_BASE, VECTOR = ENGINE_BANK1_BASE, RESULT = ENGINE_BANK2_BASE };

static int finish(void) {
    return engine_wait(NULL);
}

static int put(unsigned slot, const int32_t *coefficients) {
    engine_source(coefficients, 4 * MLDSA_N);
    engine_push(ENGINE_CMD_UNPACK(slot, ENGINE_FORMAT_WORD));
    return finish();
}

static int get(int32_t *coefficients, unsigned slot) {
    engine_target(coefficients, 4 * MLDSA_N);
    engine_push(ENGINE_CMD_PACK(slot, ENGINE_FORMAT_WORD));
    int status = finish();
    engine_port_acquire();
    return status;
}

static void forward(unsigned to, unsigned from) {
    engine_push(ENGINE_CMD_NTT(to, from));
}

static void inverse(unsigned slot) {
    engine_push(ENGINE_CMD_INTT(slot, slot));
}

static void dot(unsigned to, unsigned a, unsigned b, unsigned count) {
    engine_push(ENGINE_CMD_MUL(to, a, b));
    for (unsigned i = 1; i < count; i++) {
        engine_push(ENGINE_CMD_MUL_ADD(to, to, a + i, b + i));
    }
}

#else
#include "poly.h"

enum { MATRIX = 0, VECTOR = MAX_ROWS * MAX_COLUMNS, RESULT = VECTOR + MAX_COLUMNS };
static poly slots[RESULT + MAX_ROWS];

static int finish(void) {
    return 0;
}

static int put(unsigned slot, const int32_t *coefficients) {
    memcpy(slots[slot].c, coefficients, 4 * MLDSA_N);
    return 0;
}

static int get(int32_t *coefficients, unsigned slot) {
    memcpy(coefficients, slots[slot].c, 4 * MLDSA_N);
    return 0;
}

static void forward(unsigned to, unsigned from) {
    lpq_ntt(&slots[to], &slots[from]);
}

static void inverse(unsigned slot) {
    lpq_ntt_inverse(&slots[slot]);
}

static void dot(unsigned to, unsigned a, unsigned b, unsigned count) {
    lpq_pwm(&slots[to], &slots[a], &slots[b], count);
}
#endif

static uint32_t seed[8];
static uint8_t shape[2];
static int32_t output[MAX_ROWS][MLDSA_N];

bench_buffer bench_buffers[BENCH_BUFFERS] = {
    [BENCH_SEED] = BENCH_BUFFER(seed),
    [BENCH_INPUT] = BENCH_BUFFER(shape),
    [BENCH_OUTPUT] = BENCH_BUFFER(output),
};

/* host/bench/kernels.py draws the same coefficients. */
static int fill(unsigned first, unsigned count, uint32_t *state) {
    int status = 0;
    for (unsigned slot = first; slot < first + count; slot++) {
        for (int i = 0; i < MLDSA_N; i++) {
            *state = *state * 1664525u + 1013904223u;
            output[0][i] = (int32_t)((uint64_t)*state * MLDSA_Q >> 32);
        }
        status |= put(slot, output[0]);
    }
    return status;
}

static int multiply(unsigned rows, unsigned columns) {
    for (unsigned row = 0; row < rows; row++) {
        dot(RESULT + row, MATRIX + row * columns, VECTOR, columns);
    }
    return finish();
}

static int invert(unsigned rows) {
    for (unsigned row = 0; row < rows; row++) {
        inverse(RESULT + row);
    }
    return finish();
}

static int polynomial_kernel(enum bench_op op, bench_sample *sample) {
    const unsigned rows = shape[0], columns = shape[1];
    uint32_t state = seed[0];
    int status = fill(MATRIX, rows * columns, &state);
    status |= fill(VECTOR, columns, &state);
    if (op == BENCH_NTT) {
        BENCH_MEASURE(sample, (forward(RESULT, VECTOR), finish()));
    } else if (op == BENCH_INTT) {
        status |= multiply(rows, columns);
        BENCH_MEASURE(sample, invert(rows));
    } else {
        BENCH_MEASURE(sample, multiply(rows, columns));
        status |= invert(rows);
    }
    for (unsigned row = 0; row < rows; row++) {
        status |= get(output[row], RESULT + row);
    }
    bench_buffers[BENCH_OUTPUT].length = rows * sizeof output[0];
    return status;
}

/* The second block of SHAKE256(seed): one permutation, and its output copied to RAM. */
static int keccak_kernel(bench_sample *sample) {
    litepqc_hash_state state;
    uint8_t *block = (uint8_t *)output;
    int status = litepqc_hash_init(&state, LITEPQC_SHAKE256);
    status |= litepqc_hash_absorb(&state, (const uint8_t *)seed, sizeof seed);
    status |= litepqc_hash_squeeze(&state, block, BLOCK_BYTES);
    BENCH_MEASURE(sample, litepqc_hash_squeeze(&state, block, BLOCK_BYTES));
    bench_buffers[BENCH_OUTPUT].length = BLOCK_BYTES;
    return status;
}

void bench_call(enum bench_op op, unsigned alg, bench_sample *sample) {
    (void)alg;
    int status = op == BENCH_KECCAK ? keccak_kernel(sample) : polynomial_kernel(op, sample);
    sample->status |= status;
}
