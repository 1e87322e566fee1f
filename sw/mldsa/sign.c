/* Signing (FIPS 204, Algorithms 2, 4 and 7). */
#include "message.h"
#include "resident.h"

_Alignas(4) const uint8_t mldsa_deterministic[MLDSA_RND_BYTES] = {0};

/* One call's arguments, checked. Exactly one of sk and prepared is set. */
typedef struct {
    const mldsa_params *p;
    const uint8_t *sk;
    const mldsa_prepared *prepared;
    const mldsa_message *message;
    uint8_t *sig;
    uint32_t attempts;
} signing;

LPQ_INLINE void expand(steps *s, const mldsa_params *p, const uint8_t *sk) {
    steps_load_seed(s, SEED_RHO, sk, MLDSA_RHO_BYTES);
    steps_expand_private(s, sk + p->sk_secrets);
}

/* The rejection loop. Its branches follow the verdicts that steps_respond declassifies. */
LPQ_INLINE int find_response(steps *s, signing *job) {
    const mldsa_params *p = job->p;
    int verdict = STEPS_REJECTED;
    for (uint32_t kappa = 0; verdict == STEPS_REJECTED; kappa += p->l) {
        if (job->attempts == MLDSA_MAX_ATTEMPTS) {
            return LITEPQC_ERR_ATTEMPTS;
        }
        job->attempts++;
        steps_commit(s, kappa);
        steps_hash_init(s);
        steps_hash_seed(s, SEED_MU, MLDSA_MU_BYTES);
        steps_hash_w1(s);
        steps_squeeze_seed(s, SEED_CHALLENGE, p->challenge_bytes);
        verdict = steps_respond(s);
    }
    return verdict;
}

static litepqc_status sign(signing *job, const uint8_t *rnd) {
    const mldsa_params *p = job->p;
    const uint8_t *sk = job->sk;
    steps s;
    if (sk != NULL) {
        begin_fresh(&s, p);
    } else {
        begin_prepared(&s, p);
    }
    message_derive_mu(&s, p, job->message, sk != NULL ? sk + MLDSA_SK_TR : job->prepared->tr);

    steps_hash_init(&s);
    if (sk != NULL) {
        steps_hash_bytes(&s, sk + MLDSA_SK_KEY, MLDSA_KEY_BYTES);
    } else {
        steps_hash_seed(&s, SEED_KEY, MLDSA_KEY_BYTES);
    }
    if (!p->round3) {
        steps_hash_bytes(&s, rnd, MLDSA_RND_BYTES);
    }
    steps_hash_seed(&s, SEED_MU, MLDSA_MU_BYTES);
    steps_squeeze_seed(&s, SEED_RHO_PRIME, MLDSA_RHO_PRIME_BYTES);

    if (sk != NULL) {
        expand(&s, p, sk);
    }
    int verdict = find_response(&s, job);
    if (verdict == LITEPQC_OK) {
        steps_emit_response(&s, job->sig + p->challenge_bytes);
        steps_store_seed(&s, SEED_CHALLENGE, job->sig, p->challenge_bytes);
    }
    litepqc_status status = steps_finish(&s, sk != NULL ? WIPE_ALL : WIPE_SIGNATURE);
    if (status == LITEPQC_OK) {
        status = (litepqc_status)verdict;
    }
    if (status == LITEPQC_ERR_HARDWARE) {
        resident_evict();
    }
    return status;
}

static litepqc_status sign_hedged(signing *job) {
    _Alignas(4) uint8_t rnd[MLDSA_RND_BYTES];
    litepqc_status status = randombytes(rnd, sizeof rnd) == 0 ? LITEPQC_OK : LITEPQC_ERR_RANDOM;
    if (status == LITEPQC_OK && job->prepared != NULL) {
        /* The program's random source has run since the first check. */
        status = resident_check(job->prepared, RESIDENT_PRIVATE);
    }
    if (status == LITEPQC_OK) {
        status = sign(job, rnd);
    }
    litepqc_wipe(rnd, sizeof rnd);
    return status;
}

/* Goes on from `status`, the result of checking the key. */
LPQ_INLINE litepqc_status check_and_sign(litepqc_status status, signing *job, size_t sig_len,
                                         const uint8_t *rnd, uint32_t *attempts) {
    if (status == LITEPQC_OK) {
        status = buffer_check(job->sig, sig_len, job->p->sig_bytes);
    }
    if (status == LITEPQC_OK) {
        status = lpq_message_check(job->p, job->message);
    }
    if (status == LITEPQC_OK) {
        status = rnd != NULL || job->p->round3 ? sign(job, rnd) : sign_hedged(job);
    }
    if (attempts != NULL) {
        *attempts = job->attempts;
    }
    return cleared_on_failure(status, job->sig, sig_len);
}

litepqc_status mldsa_sign(mldsa_alg alg, uint8_t *sig, size_t sig_len, const mldsa_message *message,
                          const uint8_t *sk, size_t sk_len, const uint8_t *rnd,
                          uint32_t *attempts) {
    const mldsa_params *p = mldsa_params_of(alg);
    litepqc_status status = p ? buffer_check(sk, sk_len, p->sk_bytes) : LITEPQC_ERR_ARGUMENT;
    signing job = {.p = p, .sk = sk, .message = message, .sig = sig};
    return check_and_sign(status, &job, sig_len, rnd, attempts);
}

litepqc_status mldsa_sign_prepared(const mldsa_prepared *key, uint8_t *sig, size_t sig_len,
                                   const mldsa_message *message, const uint8_t *rnd,
                                   uint32_t *attempts) {
    litepqc_status status = resident_check(key, RESIDENT_PRIVATE);
    const mldsa_params *p = status == LITEPQC_OK ? mldsa_params_of(key->alg) : NULL;
    signing job = {.p = p, .prepared = key, .message = message, .sig = sig};
    return check_and_sign(status, &job, sig_len, rnd, attempts);
}

litepqc_status mldsa_prepare_private(mldsa_prepared *key, mldsa_alg alg, const uint8_t *sk,
                                     size_t sk_len) {
    const mldsa_params *p = mldsa_params_of(alg);
    litepqc_status status = p && key ? buffer_check(sk, sk_len, p->sk_bytes) : LITEPQC_ERR_ARGUMENT;
    if (status == LITEPQC_OK) {
        steps s;
        begin_fresh(&s, p);
        expand(&s, p, sk);
        steps_load_seed(&s, SEED_KEY, sk + MLDSA_SK_KEY, MLDSA_KEY_BYTES);
        status = steps_finish(&s, WIPE_SIGNATURE);
        resident_admit(key, alg, RESIDENT_PRIVATE);
        for (size_t i = 0; i < sizeof key->tr; i++) {
            key->tr[i] = i < p->tr_bytes ? sk[MLDSA_SK_TR + i] : 0;
        }
        if (status != LITEPQC_OK) {
            resident_evict();
        }
    }
    return cleared_on_failure(status, key, sizeof *key);
}
