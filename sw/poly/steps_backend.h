/* The steps over polynomial primitives. Each does its work at once. */
#ifndef LITEPQC_STEPS_BACKEND_H
#define LITEPQC_STEPS_BACKEND_H

#include "xof.h"

typedef struct {
    const mldsa_params *p;
    xof sponge; /* Its status is the whole operation's. */
} steps;

extern uint32_t lpq_seeds[SEED_COUNT][16];

#endif
