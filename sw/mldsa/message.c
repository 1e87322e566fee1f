#include "message.h"

const uint8_t lpq_prehash_oid[9] = {0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04};

static const uint8_t digest_bytes[] = {
    [MLDSA_SHA2_256] = 32, [MLDSA_SHA2_384] = 48,     [MLDSA_SHA2_512] = 64,
    [MLDSA_SHA2_224] = 28, [MLDSA_SHA2_512_224] = 28, [MLDSA_SHA2_512_256] = 32,
    [MLDSA_SHA3_224] = 28, [MLDSA_SHA3_256] = 32,     [MLDSA_SHA3_384] = 48,
    [MLDSA_SHA3_512] = 64, [MLDSA_SHAKE128] = 32,     [MLDSA_SHAKE256] = 64,
};

litepqc_status lpq_message_check(const mldsa_params *p, const mldsa_message *m) {
    if (m == NULL || (m->data == NULL && m->len > 0) || (unsigned)m->format > MLDSA_MU) {
        return LITEPQC_ERR_ARGUMENT;
    }
    if (m->context_len > 0) {
        if (m->context_len > MLDSA_MAX_CONTEXT_BYTES || !message_has_prefix(p, m)) {
            return LITEPQC_ERR_CONTEXT;
        }
        if (m->context == NULL) {
            return LITEPQC_ERR_ARGUMENT;
        }
    }
    if (m->format == MLDSA_PREHASH) {
        size_t function = (size_t)m->prehash;
        if (p->round3 || function == 0 || function >= sizeof digest_bytes) {
            return LITEPQC_ERR_ARGUMENT;
        }
        return m->len == digest_bytes[function] ? LITEPQC_OK : LITEPQC_ERR_LENGTH;
    }
    /* Naming a function without MLDSA_PREHASH would otherwise sign the digest as a message. */
    if (m->prehash != 0) {
        return LITEPQC_ERR_ARGUMENT;
    }
    return m->format == MLDSA_MU && m->len != MLDSA_MU_BYTES ? LITEPQC_ERR_LENGTH : LITEPQC_OK;
}
