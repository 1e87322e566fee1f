/* The benchmark firmware: main.c serves the host, and one other file of this folder is the subject
 * under test. host/bench/harness.py is the other end. */
#ifndef LITEPQC_BENCH_H
#define LITEPQC_BENCH_H

#include <stdint.h>

#include "bench_protocol.h"
#include "hal.h"

typedef struct {
    void *data;
    uint32_t capacity;
    uint32_t length;
} bench_buffer;

#define BENCH_BUFFER(array)                                                                        \
    { .data = (array), .capacity = sizeof(array) }

/* The reply to a call, as it goes on the wire. */
typedef struct {
    int32_t status;
    uint32_t attempts;
    uint64_t cycles;
} bench_sample;

/* What the next measured call shows in the simulator's profile and activity log. */
extern uint8_t bench_marker;

/* One sample: the cycles across `call` alone, and its status. */
#define BENCH_MEASURE(sample, call)                                                                \
    do {                                                                                           \
        hal_mark(bench_marker);                                                                    \
        uint64_t start_ = hal_cycles();                                                            \
        int32_t status_ = (call);                                                                  \
        uint64_t end_ = hal_cycles();                                                              \
        hal_mark(0);                                                                               \
        (sample)->status = status_;                                                                \
        (sample)->cycles = end_ - start_;                                                          \
    } while (0)

/* The subject defines these two. It leaves the sample alone if it lacks the operation. */
extern bench_buffer bench_buffers[BENCH_BUFFERS];
void bench_call(enum bench_op op, unsigned alg, bench_sample *sample);

#endif
