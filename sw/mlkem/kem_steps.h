/* The steps that ML-KEM adds to those of steps.h, whose rules, seeds and hashing it shares.
 *
 * An operation runs from steps_begin, with no ML-DSA parameters, to kem_finish. */
#ifndef LITEPQC_KEM_STEPS_H
#define LITEPQC_KEM_STEPS_H

#include "kem_params.h"
#include "steps.h"

#ifdef LITEPQC_BACKEND_ENGINE
#define KEM_SUPPORTED ENGINE_MLKEM
#else
#define KEM_SUPPORTED 1
#endif

#define SEED_NOISE SEED_RHO_PRIME /* sigma or r. */
#define SEED_SECRET SEED_KEY      /* K; in key generation, z. */
#define SEED_MESSAGE SEED_MU
#define SEED_KEY_HASH SEED_TR

/* Waits, makes the outputs visible and wipes every secret, after an error too. Returns the first
 * error: LITEPQC_ERR_HARDWARE, LITEPQC_ERR_UNSUPPORTED or LITEPQC_ERR_KEY. */
litepqc_status kem_finish(steps *s, const mlkem_params *p);

/* Like steps_hash_init, for LITEPQC_SHA3_256 or LITEPQC_SHA3_512. */
void kem_hash_init(steps *s, litepqc_hash_alg alg);

/* Key generation: derive_key, then emit_t. */

/* s and e from NOISE, and t = A(RHO) s + e, with s packed to out. Samples. */
void kem_derive_key(steps *s, const mlkem_params *p, uint8_t *out);
/* Packs t to both places, and absorbs the same bytes. */
void kem_emit_t(steps *s, const mlkem_params *p, uint8_t *out, uint8_t *copy);

/* Encryption: import_t, then encrypt, then emit_ciphertext or reject_unless_equal. */

/* t from its packed form. Out of range is LITEPQC_ERR_KEY. */
void kem_import_t(steps *s, const mlkem_params *p, const uint8_t *in);
/* u = A(RHO)' y + e1 and v = t' y + e2 + MESSAGE, with y, e1 and e2 from NOISE. Samples. */
void kem_encrypt(steps *s, const mlkem_params *p);
/* Compresses and packs u || v. */
void kem_emit_ciphertext(steps *s, const mlkem_params *p, uint8_t *out);
/* Squeezes into SECRET unless u || v packs to ct. Neither its time nor a status tells which. */
void kem_reject_unless_equal(steps *s, const mlkem_params *p, const uint8_t *ct);

/* Decryption: decrypt, then take_message. */

/* w = v - s' u from their packed forms. s out of range is LITEPQC_ERR_KEY. */
void kem_decrypt(steps *s, const mlkem_params *p, const uint8_t *packed_s, const uint8_t *ct);
/* MESSAGE = w, compressed to one bit a coefficient. */
void kem_take_message(steps *s);

#endif
