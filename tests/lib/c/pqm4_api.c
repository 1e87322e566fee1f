/* Uses api.h in place and out of place, and prints the name, a public key and a signed message. */
#include <stdio.h>

#include "api.h"

#define EXPECT(condition)                                                                          \
    if (!(condition)) {                                                                            \
        fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                                    \
        return 1;                                                                                  \
    }

extern int random_fails;

static void print_hex(const uint8_t *bytes, size_t len) {
    for (size_t i = 0; i < len; i++) {
        printf("%02x", bytes[i]);
    }
    puts("");
}

int main(void) {
    static const uint8_t text[4] = {'p', 'q', 'm', '4'}, context[256];
    static uint8_t pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES];
    static uint8_t sm[CRYPTO_BYTES + sizeof text], again[sizeof sm], opened[sizeof text];
    size_t len;
    EXPECT(crypto_sign_keypair(pk, sk) == 0);
    EXPECT(crypto_sign(sm, &len, text, sizeof text, sk) == 0 && len == sizeof sm);
    puts(CRYPTO_ALGNAME);
    print_hex(pk, sizeof pk);
    print_hex(sm, sizeof sm);

    EXPECT(crypto_sign_signature(again, &len, text, sizeof text, sk) == 0 && len == CRYPTO_BYTES);
    EXPECT(crypto_sign_verify(again, len, text, sizeof text, pk) == 0);
    EXPECT(crypto_sign_verify(again, len - 1, text, sizeof text, pk) != 0);

    memcpy(again, text, sizeof text);
    EXPECT(crypto_sign_ctx(again, &len, again, sizeof text, context, sizeof context, sk) != 0);
    EXPECT(len == 0 && memcmp(again, text, sizeof text) == 0);
    EXPECT(crypto_sign(again, &len, again, sizeof text, sk) == 0);
    EXPECT(memcmp(again, sm, sizeof sm) == 0);
    EXPECT(crypto_sign_open(again, &len, again, sizeof again, pk) == 0 && len == sizeof text);
    EXPECT(memcmp(again, text, sizeof text) == 0);

    sm[0] ^= 1;
    EXPECT(crypto_sign_open(opened, &len, sm, sizeof sm, pk) != 0 && len == 0 && opened[0] == 0);
    EXPECT(crypto_sign_open(opened, &len, sm, CRYPTO_BYTES - 1, pk) != 0);
    random_fails = 1;
    EXPECT(crypto_sign_keypair(pk, sk) == LITEPQC_ERR_RANDOM);
    return 0;
}
