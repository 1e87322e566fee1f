/* Key generation on the engine. Its time is the hash unit's; the other units work in its shadow. */
#include "plan.h"

void steps_expand_secrets(steps *s, uint8_t *out) {
    const mldsa_params *p = s->p;
    const uint32_t l = p->l, count = l + p->k, format = eta_format(p);
    const uint32_t sampler = p->eta == 2 ? ENGINE_SAMPLER_ETA2 : ENGINE_SAMPLER_ETA4;
    s->reach[3] = (uint8_t)count; /* The other banks hold at most k. */
    steps_reserve(s, 3 * count);
    share_seed(SEED_RHO_PRIME);
    share_seed(SEED_RHO);
    engine_target(out, (size_t)(p->sk_t0 - p->sk_secrets));
    for (uint32_t i = 0; i < count; i++) {
        engine_push_to(next_core(s), ENGINE_CMD_SAMPLE(SLOT_KEY + i, SEED_RHO_PRIME, sampler, i));
        if (i < l) {
            engine_push(ENGINE_CMD_NTT(SLOT_Y + i, SLOT_KEY + i));
        }
        engine_push(ENGINE_CMD_PACK(SLOT_KEY + i, format));
    }
}

void steps_import_secrets(steps *s, const uint8_t *in) {
    const mldsa_params *p = s->p;
    const uint32_t l = p->l, count = l + p->k, format = eta_format(p);
    s->reach[3] = (uint8_t)count; /* The other banks hold at most k. */
    steps_reserve(s, 3 * count);
    share_seed(SEED_RHO);
    for (uint32_t i = 0; i < count; i++) {
        in = unpack(s, SLOT_KEY + i, format, in, p->eta_bits);
        if (i < l) {
            engine_push(ENGINE_CMD_NTT(SLOT_Y + i, SLOT_KEY + i));
        }
    }
}

/* Queues t[i] = NTT^-1(A[i] s1) + s2[i], but for the product. */
ENGINE_INLINE void add_s2(uint32_t i, uint32_t l) {
    engine_push(ENGINE_CMD_ADD(SLOT_W + i, SLOT_W + i, SLOT_KEY + l + i));
}

void steps_derive_public(steps *s, uint8_t *out) {
    const uint32_t k = s->p->k, l = s->p->l;
    const size_t t0_bytes = MLDSA_POLY_BYTES(MLDSA_T0_BITS);
    steps_reserve(s, k * (2 * l + 3));
    engine_target(out, (k - 1) * t0_bytes);
    for (uint32_t i = 0, row = slot_a(s->p); i < k; i++, row += l) {
        sample_row(s, row, i, l);
        if (i > 0) {
            add_s2(i - 1, l);
            engine_push(ENGINE_CMD_PACK(SLOT_W + i - 1, ENGINE_FORMAT_T0));
        }
        multiply_row(SLOT_W + i, row, SLOT_Y, l);
        engine_push(ENGINE_CMD_INTT(SLOT_W + i, SLOT_W + i));
    }
    add_s2(k - 1, l);
    /* Packing the last row now would keep the hashing of t1 waiting for its transform. */
    s->last_t0 = out + (k - 1) * t0_bytes;
}

void steps_emit_t1(steps *s, uint8_t *out) {
    const uint32_t k = s->p->k;
    engine_target(out, k * MLDSA_POLY_BYTES(MLDSA_T1_BITS));
    for (uint32_t i = 0; i < k; i++) {
        engine_push(ENGINE_CMD_PACK_ABSORB(SLOT_W + i, ENGINE_FORMAT_T1));
    }
    engine_target(s->last_t0, MLDSA_POLY_BYTES(MLDSA_T0_BITS));
    engine_push(ENGINE_CMD_PACK(SLOT_W + k - 1, ENGINE_FORMAT_T0));
}
