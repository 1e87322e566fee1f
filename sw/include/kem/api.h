/* pqm4's key encapsulation interface. It has one parameter set, so choose it with
 * -DLITEPQC_KEM=MLKEM_512 or the like. Calls return 0 or a negative litepqc_status. */
#ifndef LITEPQC_KEM_API_H
#define LITEPQC_KEM_API_H

#include "litepqc/mlkem.h"

#ifndef LITEPQC_KEM
#define LITEPQC_KEM MLKEM_768
#endif

#define CRYPTO_PUBLICKEYBYTES MLKEM_PUBLIC_KEY_BYTES(LITEPQC_KEM)
#define CRYPTO_SECRETKEYBYTES MLKEM_PRIVATE_KEY_BYTES(LITEPQC_KEM)
#define CRYPTO_CIPHERTEXTBYTES MLKEM_CIPHERTEXT_BYTES(LITEPQC_KEM)
#define CRYPTO_BYTES MLKEM_SECRET_BYTES

#define LITEPQC_NAME_MLKEM_512 "ML-KEM-512"
#define LITEPQC_NAME_MLKEM_768 "ML-KEM-768"
#define LITEPQC_NAME_MLKEM_1024 "ML-KEM-1024"
#define LITEPQC_NAME_PASTE(alg) LITEPQC_NAME_##alg
#define LITEPQC_NAME(alg) LITEPQC_NAME_PASTE(alg)
#define CRYPTO_ALGNAME LITEPQC_NAME(LITEPQC_KEM)

static inline int crypto_kem_keypair_derand(uint8_t *pk, uint8_t *sk, const uint8_t *coins) {
    return mlkem_keygen(LITEPQC_KEM, pk, CRYPTO_PUBLICKEYBYTES, sk, CRYPTO_SECRETKEYBYTES, coins);
}

static inline int crypto_kem_keypair(uint8_t *pk, uint8_t *sk) {
    return crypto_kem_keypair_derand(pk, sk, NULL);
}

static inline int crypto_kem_enc_derand(uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                                        const uint8_t *coins) {
    return mlkem_encaps(LITEPQC_KEM, ct, CRYPTO_CIPHERTEXTBYTES, ss, pk, CRYPTO_PUBLICKEYBYTES,
                        coins);
}

static inline int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    return crypto_kem_enc_derand(ct, ss, pk, NULL);
}

static inline int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    return mlkem_decaps(LITEPQC_KEM, ss, ct, CRYPTO_CIPHERTEXTBYTES, sk, CRYPTO_SECRETKEYBYTES);
}

#endif
