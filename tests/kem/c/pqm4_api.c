/* One exchange through pqm4's interface, with counting bytes for randomness. Prints the name, and
 * then pk, sk, the ciphertext and both secrets. */
#include <stdio.h>

#include "kem/api.h"

int randombytes(uint8_t *out, size_t len) {
    for (size_t i = 0; i < len; i++) {
        out[i] = (uint8_t)i;
    }
    return 0;
}

int main(void) {
    static struct {
        uint8_t pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES], ct[CRYPTO_CIPHERTEXTBYTES];
        uint8_t sent[CRYPTO_BYTES], received[CRYPTO_BYTES];
    } all;
    if (crypto_kem_keypair(all.pk, all.sk) != 0 || crypto_kem_enc(all.ct, all.sent, all.pk) != 0 ||
        crypto_kem_dec(all.received, all.ct, all.sk) != 0) {
        return 1;
    }
    puts(CRYPTO_ALGNAME);
    return fwrite(&all, sizeof all, 1, stdout) != 1;
}
