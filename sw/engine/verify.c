/* Verification on the engine. Everything here is public. */
#include "plan.h"

/* Queues row i of A, and t1[i] 2^d in the NTT domain. */
ENGINE_INLINE void expand_row(uint32_t row_slot, uint32_t i, uint32_t l) {
    engine_push(ENGINE_CMD_UNPACK(SLOT_KEY + i, ENGINE_FORMAT_T1));
    engine_push(ENGINE_CMD_NTT(SLOT_KEY + i, SLOT_KEY + i));
    sample_row(row_slot, i, l);
}

static size_t t1_bytes(const mldsa_params *p) {
    return (size_t)p->k * MLDSA_POLY_BYTES(MLDSA_T1_BITS);
}

void steps_expand_public(steps *s, const uint8_t *t1) {
    const uint32_t k = s->p->k, l = s->p->l;
    steps_reserve(s, k * (l + 2));
    engine_source(t1, t1_bytes(s->p));
    for (uint32_t i = 0, row = slot_a(s->p); i < k; i++, row += l) {
        expand_row(row, i, l);
    }
}

/* HintBitUnpack (FIPS 204, Algorithm 21), then UseHint in place. The CPU checks the k counts,
 * which set the lengths, and the engine the indices and the padding. */
static void use_hints(steps *s, const uint8_t *hints) {
    const uint32_t k = s->p->k, omega = s->p->omega;
    uint32_t used = 0;
    engine_source(hints, omega);
    for (uint32_t i = 0; i < k; i++) {
        uint32_t end = hints[omega + i];
        if (end < used || end > omega) {
            steps_note(s, LITEPQC_ERR_SIGNATURE);
            end = used;
        }
        engine_push(ENGINE_CMD_UNPACK_HINT(SLOT_HINT + i, end - used));
        engine_push(ENGINE_CMD_USE_HINT(SLOT_HINT + i, SLOT_W + i, SLOT_HINT + i));
        used = end;
    }
    engine_push(ENGINE_CMD_CHECK_PADDING(omega - used));
}

void steps_recover(steps *s, const uint8_t *t1, const uint8_t *response) {
    const mldsa_params *p = s->p;
    const uint32_t k = p->k, l = p->l, format = z_format(p);
    const size_t z_bytes = l * MLDSA_POLY_BYTES(p->z_bits);
    s->verifying = true;
    steps_reserve(s, 3 * l + k * (2 * l + 6));

    engine_push(ENGINE_CMD_SET_BOUND(p->gamma1 - p->beta));
    engine_push(ENGINE_CMD_SET_ROUNDING(rounding(p), p->omega));
    engine_source(response, z_bytes);
    for (uint32_t j = 0; j < l; j++) {
        engine_push(ENGINE_CMD_UNPACK(SLOT_Y + j, format));
        engine_push(ENGINE_CMD_CHECK_NORM(SLOT_Y + j));
        engine_push(ENGINE_CMD_NTT(SLOT_Y + j, SLOT_Y + j));
    }
    engine_push(ENGINE_CMD_VERDICT());
    engine_push(ENGINE_CMD_SAMPLE_BALL(SLOT_C, SEED_CHALLENGE, p->challenge_bytes, p->tau));
    engine_push(ENGINE_CMD_NTT(SLOT_C, SLOT_C));

    if (t1 != NULL) {
        engine_source(t1, t1_bytes(p));
    }
    for (uint32_t i = 0, row = slot_a(p); i < k; i++, row += l) {
        if (t1 != NULL) {
            expand_row(row, i, l);
        }
        multiply_row(SLOT_W + i, row, l);
        engine_push(ENGINE_CMD_MUL_SUB(SLOT_W + i, SLOT_W + i, SLOT_C, SLOT_KEY + i));
        engine_push(ENGINE_CMD_INTT(SLOT_W + i, SLOT_W + i));
    }
    use_hints(s, response + z_bytes);
}
