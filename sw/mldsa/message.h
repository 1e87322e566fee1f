/* From a message in any of its formats to mu. */
#ifndef LITEPQC_MESSAGE_H
#define LITEPQC_MESSAGE_H

#include "secret.h"
#include "steps.h"

/* The DER encoding of a pre-hash function's OID, up to its last arc. */
extern const uint8_t lpq_prehash_oid[9];
#define PREHASH_OID_NEXT_TO_LAST 0x02

litepqc_status lpq_message_check(const mldsa_params *p, const mldsa_message *m);

/* Whether M' starts with a domain byte, the context's length and the context. */
static inline bool message_has_prefix(const mldsa_params *p, const mldsa_message *m) {
    return !p->round3 && (m->format == MLDSA_PURE || m->format == MLDSA_PREHASH);
}

/* SEED_MU = H(tr || M'), with tr from memory or, if that is NULL, from SEED_TR. */
LPQ_INLINE void message_derive_mu(steps *s, const mldsa_params *p, const mldsa_message *m,
                                  const uint8_t *tr) {
    if (m->format == MLDSA_MU) {
        steps_load_seed(s, SEED_MU, m->data, MLDSA_MU_BYTES);
        return;
    }
    steps_hash_init(s);
    if (tr != NULL) {
        steps_hash_bytes(s, tr, p->tr_bytes);
    } else {
        steps_hash_seed(s, SEED_TR, p->tr_bytes);
    }
    if (message_has_prefix(p, m)) {
        steps_hash_u16(s, (uint16_t)(m->context_len << 8 | (m->format == MLDSA_PREHASH)));
        if (m->context_len > 0) {
            steps_hash_bytes(s, m->context, m->context_len);
        }
    }
    if (m->format == MLDSA_PREHASH) {
        steps_hash_bytes(s, lpq_prehash_oid, sizeof lpq_prehash_oid);
        steps_hash_u16(s, (uint16_t)(m->prehash << 8 | PREHASH_OID_NEXT_TO_LAST));
    }
    steps_hash_bytes(s, m->data, m->len);
    steps_squeeze_seed(s, SEED_MU, MLDSA_MU_BYTES);
}

/* The checks on a key or an output that every call makes. */
static inline litepqc_status buffer_check(const void *buffer, size_t len, size_t expected) {
    if (len != expected) {
        return LITEPQC_ERR_LENGTH;
    }
    return buffer == NULL ? LITEPQC_ERR_ARGUMENT : LITEPQC_OK;
}

static inline litepqc_status key_verdict(uint32_t difference) {
    return lpq_declassified(PUBLIC_KEY_VALIDITY, difference != 0) ? LITEPQC_ERR_KEY : LITEPQC_OK;
}

/* Passes status on, and clears the output unless it is LITEPQC_OK. */
static inline litepqc_status cleared_on_failure(litepqc_status status, void *out, size_t len) {
    if (status != LITEPQC_OK && out != NULL) {
        litepqc_wipe(out, len);
    }
    return status;
}

#endif
