/* Runs every ML-KEM call with each buffer at an offset of its own, between guard bytes.
 *
 * Reads: alg, first offset, seed, message. Writes: pk, sk, the ciphertext, the secret from both
 * sides, and the one for a tampered ciphertext. Exits with the line of a failed check. */
#include "arena.h"
#include "litepqc/mlkem.h"

int main(void) {
    const mlkem_alg alg = (mlkem_alg)hal_uart_read();
    offset = hal_uart_read();
    step = 1;
    const size_t pk_len = MLKEM_PUBLIC_KEY_BYTES(alg), sk_len = MLKEM_PRIVATE_KEY_BYTES(alg),
                 ct_len = MLKEM_CIPHERTEXT_BYTES(alg);
    const uint8_t *seed = receive(MLKEM_SEED_BYTES);
    const uint8_t *message = receive(MLKEM_MESSAGE_BYTES);
    uint8_t *pk = take(pk_len);
    uint8_t *sk = take(sk_len);
    uint8_t *ct = take(ct_len);
    uint8_t *secret = take(MLKEM_SECRET_BYTES);
    uint8_t *pk2 = take(pk_len);

    EXPECT(mlkem_keygen(alg, pk, pk_len, sk, sk_len, seed) == LITEPQC_OK);
    EXPECT(mlkem_encaps(alg, ct, ct_len, secret, pk, pk_len, message) == LITEPQC_OK);
    hal_uart_write_bytes(pk, pk_len);
    hal_uart_write_bytes(sk, sk_len);
    hal_uart_write_bytes(ct, ct_len);
    hal_uart_write_bytes(secret, MLKEM_SECRET_BYTES);
    for (int tampered = 0; tampered < 2; tampered++) {
        memset(secret, 0, MLKEM_SECRET_BYTES);
        ct[ct_len - 1] ^= tampered;
        EXPECT(mlkem_decaps(alg, secret, ct, ct_len, sk, sk_len) == LITEPQC_OK);
        hal_uart_write_bytes(secret, MLKEM_SECRET_BYTES);
    }
    EXPECT(mlkem_check_public_key(alg, pk, pk_len) == LITEPQC_OK);
    EXPECT(mlkem_check_private_key(alg, sk, sk_len, seed) == LITEPQC_OK);
    EXPECT(mlkem_public_key(alg, pk2, pk_len, sk, sk_len) == LITEPQC_OK);
    EXPECT(memcmp(pk, pk2, pk_len) == 0);
    check_guards();
    return 0;
}
