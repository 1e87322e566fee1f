/* Makes the calls that arrive on the UART, and answers with status, cycles and outputs.
 * A request is an operation (0 to end), the alg, and then the inputs at their exact lengths. */
#include "hal.h"
#include "litepqc/mlkem.h"

enum { END, KEYGEN, ENCAPS, DECAPS, CHECK_PUBLIC, CHECK_PRIVATE, CHECK_SEED };

static _Alignas(4) uint8_t pk[MLKEM_MAX_PUBLIC_KEY_BYTES], sk[MLKEM_MAX_PRIVATE_KEY_BYTES],
    ct[MLKEM_MAX_CIPHERTEXT_BYTES], seed[MLKEM_SEED_BYTES], secret[MLKEM_SECRET_BYTES];

#define TIMED(call)                                                                                \
    do {                                                                                           \
        hal_mark(1);                                                                               \
        const uint32_t start = (uint32_t)hal_cycles();                                             \
        const int32_t status = call;                                                               \
        const int32_t head[2] = {status, (int32_t)((uint32_t)hal_cycles() - start)};               \
        hal_mark(0);                                                                               \
        hal_uart_write_bytes((const uint8_t *)head, sizeof head);                                  \
    } while (0)

int main(void) {
    for (int operation; (operation = hal_uart_read()) != END;) {
        const mlkem_alg alg = (mlkem_alg)hal_uart_read();
        const size_t pk_len = MLKEM_PUBLIC_KEY_BYTES(alg), sk_len = MLKEM_PRIVATE_KEY_BYTES(alg);
        const size_t ct_len = MLKEM_CIPHERTEXT_BYTES(alg);
        if (operation == KEYGEN) {
            hal_uart_read_bytes(seed, sizeof seed);
            TIMED(mlkem_keygen(alg, pk, pk_len, sk, sk_len, seed));
            hal_uart_write_bytes(pk, pk_len);
            hal_uart_write_bytes(sk, sk_len);
        } else if (operation == ENCAPS) {
            hal_uart_read_bytes(pk, pk_len);
            hal_uart_read_bytes(seed, MLKEM_MESSAGE_BYTES);
            TIMED(mlkem_encaps(alg, ct, ct_len, secret, pk, pk_len, seed));
            hal_uart_write_bytes(secret, sizeof secret);
            hal_uart_write_bytes(ct, ct_len);
        } else if (operation == DECAPS) {
            hal_uart_read_bytes(sk, sk_len);
            hal_uart_read_bytes(ct, ct_len);
            TIMED(mlkem_decaps(alg, secret, ct, ct_len, sk, sk_len));
            hal_uart_write_bytes(secret, sizeof secret);
        } else if (operation == CHECK_PUBLIC) {
            hal_uart_read_bytes(pk, pk_len);
            TIMED(mlkem_check_public_key(alg, pk, pk_len));
        } else {
            hal_uart_read_bytes(sk, sk_len);
            hal_uart_read_bytes(seed, operation == CHECK_SEED ? sizeof seed : 0);
            TIMED(mlkem_check_private_key(alg, sk, sk_len, operation == CHECK_SEED ? seed : NULL));
        }
    }
    return 0;
}
