/* Keeps track of the prepared key that the workspace holds. */
#ifndef LITEPQC_RESIDENT_H
#define LITEPQC_RESIDENT_H

#include "sponge.h"
#include "steps.h"

typedef enum { RESIDENT_NONE, RESIDENT_PRIVATE, RESIDENT_PUBLIC } resident_kind;

typedef struct {
    resident_kind kind;
    mldsa_alg alg;
    uint32_t ticket;
    /* Set on admission, so that a program that prepares no key links none of its workspace. */
    litepqc_status (*erase)(mldsa_alg alg);
} resident_key;

extern resident_key lpq_resident;

/* Forgets the prepared key, and erases a private one. */
void resident_evict(void);
/* Records that the workspace now holds a key, and fills in its handle apart from tr. */
void resident_admit(mldsa_prepared *key, mldsa_alg alg, resident_kind kind);

static inline litepqc_status resident_check(const mldsa_prepared *key, resident_kind kind) {
    if (key == NULL || mldsa_params_of(key->alg) == NULL) {
        return LITEPQC_ERR_ARGUMENT;
    }
    if (lpq_resident.kind == RESIDENT_NONE || key->ticket != lpq_resident.ticket ||
        key->alg != lpq_resident.alg) {
        return LITEPQC_ERR_EVICTED;
    }
    return lpq_resident.kind == kind ? LITEPQC_OK : LITEPQC_ERR_ARGUMENT;
}

/* Starts an operation on the prepared key. */
static inline void begin_prepared(steps *s, const mldsa_params *p) {
    sponge_claim();
    steps_begin(s, p);
}

/* Starts an operation that brings its own key. */
static inline void begin_fresh(steps *s, const mldsa_params *p) {
    if (lpq_resident.kind != RESIDENT_NONE) {
        resident_evict();
    }
    begin_prepared(s, p);
}

#endif
