/* A toy in PQClean's layout. It has Dilithium's arithmetic and no security at all:
 * pk = SHAKE256(a b) for two polynomials drawn from sk, and a signature is SHA3-256(pk || m). */
#ifndef TOY_API_H
#define TOY_API_H

#include <stddef.h>
#include <stdint.h>

#define TOY_CLEAN_CRYPTO_ALGNAME "Toy"
#define TOY_CLEAN_CRYPTO_PUBLICKEYBYTES 48
#define TOY_CLEAN_CRYPTO_SECRETKEYBYTES (32 + TOY_CLEAN_CRYPTO_PUBLICKEYBYTES)
#define TOY_CLEAN_CRYPTO_BYTES 32

int TOY_CLEAN_crypto_sign_keypair(uint8_t *pk, uint8_t *sk);
int TOY_CLEAN_crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk);
int TOY_CLEAN_crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen,
                               const uint8_t *pk);

#endif
