/* Subject: the library's ML-KEM. INPUT holds the message to encapsulate, and OUTPUT the shared
 * secret and then the ciphertext. */
#include "bench.h"
#include "litepqc/mlkem.h"

static _Alignas(4) uint8_t seed[MLKEM_SEED_BYTES];
static _Alignas(4) uint8_t pk[MLKEM_MAX_PUBLIC_KEY_BYTES];
static _Alignas(4) uint8_t sk[MLKEM_MAX_PRIVATE_KEY_BYTES];
static _Alignas(4) uint8_t message[MLKEM_MESSAGE_BYTES];
static _Alignas(4) uint8_t output[MLKEM_SECRET_BYTES + MLKEM_MAX_CIPHERTEXT_BYTES];

bench_buffer bench_buffers[BENCH_BUFFERS] = {
    [BENCH_SEED] = BENCH_BUFFER(seed),      [BENCH_PUBLIC_KEY] = BENCH_BUFFER(pk),
    [BENCH_PRIVATE_KEY] = BENCH_BUFFER(sk), [BENCH_INPUT] = BENCH_BUFFER(message),
    [BENCH_OUTPUT] = BENCH_BUFFER(output),
};

void bench_call(enum bench_op op, unsigned alg, bench_sample *sample) {
    const size_t pk_len = MLKEM_PUBLIC_KEY_BYTES(alg);
    const size_t sk_len = MLKEM_PRIVATE_KEY_BYTES(alg);
    const size_t ct_len = MLKEM_CIPHERTEXT_BYTES(alg);
    uint8_t *secret = output, *ct = output + MLKEM_SECRET_BYTES;

    bench_buffers[BENCH_PUBLIC_KEY].length = pk_len;
    bench_buffers[BENCH_PRIVATE_KEY].length = sk_len;
    bench_buffers[BENCH_OUTPUT].length = MLKEM_SECRET_BYTES + ct_len;
    if (op == BENCH_KEYGEN) {
        BENCH_MEASURE(sample, mlkem_keygen(alg, pk, pk_len, sk, sk_len, seed));
    } else if (op == BENCH_ENCAPS) {
        BENCH_MEASURE(sample, mlkem_encaps(alg, ct, ct_len, secret, pk, pk_len, message));
    } else if (op == BENCH_DECAPS) {
        BENCH_MEASURE(sample, mlkem_decaps(alg, secret, ct, ct_len, sk, sk_len));
    }
}
