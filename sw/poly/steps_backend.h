/* The steps over polynomial primitives. Each does its work at once. */
#ifndef LITEPQC_STEPS_BACKEND_H
#define LITEPQC_STEPS_BACKEND_H

#include "xof.h"

typedef struct {
    const mldsa_params *p;
    xof sponge; /* Its status is the whole operation's. */
} steps;

#endif
