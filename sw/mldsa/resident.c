#include "resident.h"

resident_key lpq_resident;

static litepqc_status erase(mldsa_alg alg) {
    steps s;
    begin_prepared(&s, mldsa_params_of(alg));
    return steps_finish(&s, WIPE_ALL);
}

void resident_evict(void) {
    if (lpq_resident.kind == RESIDENT_PRIVATE) {
        /* Hardware that fails here also fails the operation that follows, which reports it. */
        (void)lpq_resident.erase(lpq_resident.alg);
    }
    lpq_resident.kind = RESIDENT_NONE;
}

void resident_admit(mldsa_prepared *key, mldsa_alg alg, resident_kind kind) {
    lpq_resident.erase = erase;
    lpq_resident.kind = kind;
    key->alg = lpq_resident.alg = alg;
    key->ticket = ++lpq_resident.ticket;
}

litepqc_status litepqc_zeroize(void) {
    lpq_resident.kind = RESIDENT_NONE;
    return erase(MLDSA_87); /* The largest set covers the whole workspace. */
}
