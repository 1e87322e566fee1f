/* The steps over which the scheme is written, and which each backend implements.
 *
 * A step may only queue its work, so:
 *  - pointers stay valid until the next sync (steps_respond or steps_finish), and may have any
 *    alignment; lengths may be 0;
 *  - bytes that a step writes are not read, by the CPU or another step, before a sync;
 *  - errors are sticky and come out of the syncs.
 * There is one sponge, and the steps marked "samples" destroy it. */
#ifndef LITEPQC_STEPS_H
#define LITEPQC_STEPS_H

#include <stdbool.h>

#include "params.h"

/* 64-byte registers. Loads and squeezes fill them from byte 0; lengths are 32, 48 or 64. */
typedef enum {
    SEED_RHO,
    SEED_RHO_PRIME,
    SEED_KEY,
    SEED_TR,
    SEED_MU,
    SEED_CHALLENGE,
    SEED_COUNT,
} steps_seed;

typedef enum {
    WIPE_NOTHING,   /* No secret is present. */
    WIPE_SIGNATURE, /* Every secret but SEED_KEY and what steps_expand_private made. */
    WIPE_ALL,
} steps_wipe;

/* steps_respond's result for an attempt that failed one of the four checks. */
#define STEPS_REJECTED 1

/* Defines `steps`, the state of one operation, which lives on the stack from steps_begin to
 * steps_finish. It may define any of the steps below as static inline. */
#include "steps_backend.h"

/* Seeds and polynomials survive from the last operation, unless it wiped them. p is NULL for
 * ML-KEM. */
void steps_begin(steps *s, const mldsa_params *p);
/* Waits, makes the outputs visible and wipes, after an error too. Returns the first error:
 * LITEPQC_ERR_HARDWARE, LITEPQC_ERR_KEY or LITEPQC_ERR_SIGNATURE. */
litepqc_status steps_finish(steps *s, steps_wipe wipe);

void steps_load_seed(steps *s, steps_seed seed, const uint8_t *in, size_t len);
void steps_store_seed(steps *s, steps_seed seed, uint8_t *out, size_t len);

/* SHAKE256. The first squeeze pads, and later ones continue the output. */
void steps_hash_init(steps *s);
void steps_hash_bytes(steps *s, const uint8_t *in, size_t len);
void steps_hash_seed(steps *s, steps_seed seed, size_t len);
void steps_hash_u16(steps *s, uint16_t value); /* Low byte first. */
void steps_squeeze_seed(steps *s, steps_seed seed, size_t len);
void steps_squeeze_bytes(steps *s, uint8_t *out, size_t len);

/* Key generation: expand_secrets or import_secrets, then derive_public, then emit_t1. */

/* (s1, s2) = ExpandS(RHO_PRIME), also packed to out. Samples. */
void steps_expand_secrets(steps *s, uint8_t *out);
/* (s1, s2) from their packed form. Out of range is LITEPQC_ERR_KEY. */
void steps_import_secrets(steps *s, const uint8_t *in);
/* (t1, t0) = Power2Round(ExpandA(RHO) s1 + s2), with t0 packed to out. Samples. */
void steps_derive_public(steps *s, uint8_t *out);
/* Packs t1 to out, and absorbs the same bytes. */
void steps_emit_t1(steps *s, uint8_t *out);

/* Signing: expand_private once (for a prepared key, in an earlier operation), then commit, hash_w1
 * and respond for each attempt, then emit_response. */

/* ExpandA(RHO), and s1 || s2 || t0 from their packed form. s1 or s2 out of range is
 * LITEPQC_ERR_KEY at the next sync. Samples. */
void steps_expand_private(steps *s, const uint8_t *in);
/* y = ExpandMask(RHO_PRIME, kappa) and w = A y. kappa is 0 at first and rises by l. Samples. */
void steps_commit(steps *s, uint32_t kappa);
/* Absorbs w1Encode of the high bits from steps_commit or steps_recover. */
void steps_hash_w1(steps *s);
/* c = SampleInBall(CHALLENGE), z, the hints and the four checks. Syncs, and returns LITEPQC_OK,
 * STEPS_REJECTED or an error. Samples. */
int steps_respond(steps *s);
/* Packs z || hints of the accepted attempt. */
void steps_emit_response(steps *s, uint8_t *out);

/* Verification: recover, then hash_w1. */

/* ExpandA(RHO) and t1, kept for any number of later steps_recover with t1 = NULL. Samples. */
void steps_expand_public(steps *s, const uint8_t *t1);
/* w1 = UseHint(h, ExpandA(RHO) z - SampleInBall(CHALLENGE) t1 2^d) from packed t1 and z || hints.
 * A z out of bounds or malformed hints are LITEPQC_ERR_SIGNATURE. Samples. */
void steps_recover(steps *s, const uint8_t *t1, const uint8_t *response);

#endif
