/* Makes a key, signs and verifies with every buffer in DRAM, then tries an instruction. */
#include <generated/csr.h>
#include <generated/mem.h>
#include <string.h>

#include "litepqc/mldsa.h"
#include "xpqc.h"

#define TEXT "Signed from LiteDRAM"

struct buffers {
    uint8_t seed[MLDSA_SEED_BYTES];
    uint8_t text[sizeof TEXT];
    uint8_t pk[MLDSA_PUBLIC_KEY_BYTES(MLDSA_44)];
    uint8_t sk[MLDSA_PRIVATE_KEY_BYTES(MLDSA_44)];
    uint8_t sig[MLDSA_SIGNATURE_BYTES(MLDSA_44)];
};

static void put(char c) {
    while (uart_txfull_read()) {
    }
    uart_rxtx_write((uint8_t)c);
}

static void show(const char *name, const uint8_t *bytes, size_t len) {
    static const char digits[] = "0123456789abcdef";
    while (*name) {
        put(*name++);
    }
    put(' ');
    for (size_t i = 0; i < len; i++) {
        put(digits[bytes[i] >> 4]);
        put(digits[bytes[i] & 15]);
    }
    put('\n');
}

static void show_word(const char *name, int32_t value) {
    const uint32_t big_endian = __builtin_bswap32((uint32_t)value);
    show(name, (const uint8_t *)&big_endian, sizeof big_endian);
}

int main(void) {
    struct buffers *const b = (struct buffers *)MAIN_RAM_BASE;
    const mldsa_message message = {.data = b->text, .len = sizeof TEXT - 1};
    memset(b->seed, 7, sizeof b->seed); /* A real key needs a random seed. */
    memcpy(b->text, TEXT, sizeof TEXT);

    show_word("keygen", mldsa_keygen(MLDSA_44, b->pk, sizeof b->pk, b->sk, sizeof b->sk, b->seed));
    show("before", b->sig, 4); /* Now the data cache holds a line that the DMA will change. */
    show_word("sign", mldsa_sign(MLDSA_44, b->sig, sizeof b->sig, &message, b->sk, sizeof b->sk,
                                 mldsa_deterministic, NULL));
    show("signature", b->sig, sizeof b->sig);
    show_word("verify",
              mldsa_verify(MLDSA_44, b->sig, sizeof b->sig, &message, b->pk, sizeof b->pk));

    xpqc_enable();
    show_word("xpqc_mul", xpqc_mul(b->seed[0] << 16, 1 << 16));
    put('\4');
    return 0;
}
