/* pqm4's signature interface. It has one parameter set, so choose it with -DLITEPQC_ALG=MLDSA_44
 * or the like. Calls return 0 or a negative litepqc_status. Signing is hedged. */
#ifndef LITEPQC_API_H
#define LITEPQC_API_H

#include <string.h>

#include "litepqc/mldsa.h"

#ifndef LITEPQC_ALG
#define LITEPQC_ALG MLDSA_65
#endif

#define CRYPTO_PUBLICKEYBYTES MLDSA_PUBLIC_KEY_BYTES(LITEPQC_ALG)
#define CRYPTO_SECRETKEYBYTES MLDSA_PRIVATE_KEY_BYTES(LITEPQC_ALG)
#define CRYPTO_BYTES MLDSA_SIGNATURE_BYTES(LITEPQC_ALG)

#define LITEPQC_NAME_MLDSA_44 "ML-DSA-44"
#define LITEPQC_NAME_MLDSA_65 "ML-DSA-65"
#define LITEPQC_NAME_MLDSA_87 "ML-DSA-87"
#define LITEPQC_NAME_MLDSA_DILITHIUM2 "Dilithium2"
#define LITEPQC_NAME_MLDSA_DILITHIUM3 "Dilithium3"
#define LITEPQC_NAME_MLDSA_DILITHIUM5 "Dilithium5"
#define LITEPQC_NAME_PASTE(alg) LITEPQC_NAME_##alg
#define LITEPQC_NAME(alg) LITEPQC_NAME_PASTE(alg)
#define CRYPTO_ALGNAME LITEPQC_NAME(LITEPQC_ALG)

static inline int crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {
    return mldsa_keygen(LITEPQC_ALG, pk, CRYPTO_PUBLICKEYBYTES, sk, CRYPTO_SECRETKEYBYTES, NULL);
}

static inline int crypto_sign_signature_ctx(uint8_t *sig, size_t *siglen, const uint8_t *m,
                                            size_t mlen, const uint8_t *ctx, size_t ctxlen,
                                            const uint8_t *sk) {
    const mldsa_message message = {.data = m, .len = mlen, .context = ctx, .context_len = ctxlen};
    int status =
        mldsa_sign(LITEPQC_ALG, sig, CRYPTO_BYTES, &message, sk, CRYPTO_SECRETKEYBYTES, NULL, NULL);
    *siglen = status == 0 ? CRYPTO_BYTES : 0;
    return status;
}

static inline int crypto_sign_verify_ctx(const uint8_t *sig, size_t siglen, const uint8_t *m,
                                         size_t mlen, const uint8_t *ctx, size_t ctxlen,
                                         const uint8_t *pk) {
    const mldsa_message message = {.data = m, .len = mlen, .context = ctx, .context_len = ctxlen};
    return mldsa_verify(LITEPQC_ALG, sig, siglen, &message, pk, CRYPTO_PUBLICKEYBYTES);
}

/* sm = signature || m. sm may be m itself; a failure then leaves the message where it was. */
static inline int crypto_sign_ctx(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen,
                                  const uint8_t *ctx, size_t ctxlen, const uint8_t *sk) {
    if (mlen > 0) {
        memmove(sm + CRYPTO_BYTES, m, mlen);
    }
    int status = crypto_sign_signature_ctx(sm, smlen, sm + CRYPTO_BYTES, mlen, ctx, ctxlen, sk);
    if (status == 0) {
        *smlen += mlen;
    } else if (sm == m) {
        memmove(sm, sm + CRYPTO_BYTES, mlen);
        litepqc_wipe(sm + mlen, CRYPTO_BYTES);
    } else {
        litepqc_wipe(sm + CRYPTO_BYTES, mlen);
    }
    return status;
}

/* m may be sm itself. It is written only if the signature is valid. */
static inline int crypto_sign_open_ctx(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen,
                                       const uint8_t *ctx, size_t ctxlen, const uint8_t *pk) {
    *mlen = 0;
    if (smlen < CRYPTO_BYTES) {
        return LITEPQC_ERR_SIGNATURE;
    }
    size_t len = smlen - CRYPTO_BYTES;
    int status = crypto_sign_verify_ctx(sm, CRYPTO_BYTES, sm + CRYPTO_BYTES, len, ctx, ctxlen, pk);
    if (status == 0 && len > 0) {
        memmove(m, sm + CRYPTO_BYTES, len);
        *mlen = len;
    }
    return status;
}

static inline int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                                        const uint8_t *sk) {
    return crypto_sign_signature_ctx(sig, siglen, m, mlen, NULL, 0, sk);
}

static inline int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m,
                                     size_t mlen, const uint8_t *pk) {
    return crypto_sign_verify_ctx(sig, siglen, m, mlen, NULL, 0, pk);
}

static inline int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen,
                              const uint8_t *sk) {
    return crypto_sign_ctx(sm, smlen, m, mlen, NULL, 0, sk);
}

static inline int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen,
                                   const uint8_t *pk) {
    return crypto_sign_open_ctx(m, mlen, sm, smlen, NULL, 0, pk);
}

#endif
