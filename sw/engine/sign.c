/* Signing on the engine.
 *
 * An attempt is one chain: A y, its inverse transform, the challenge, then a product and a check
 * for each polynomial. While the challenge is hashed the arithmetic units would idle, so they
 * start on the next attempt there, in a second set of slots.
 */
#include "plan.h"

/* Columns of the next attempt's A y that fit in that gap. */
#ifndef COLUMNS_AHEAD
#define COLUMNS_AHEAD 3
#endif
/* Products queued ahead of the check that may reject them, to keep the NTT fed. */
#ifndef PRODUCTS_AHEAD
#define PRODUCTS_AHEAD 2
#endif
_Static_assert(PRODUCTS_AHEAD < TEMPS, "each product in flight needs a temporary");

static uint32_t slot_y(const steps *s, uint32_t side) {
    return SLOT_Y + side * s->p->l;
}

static uint32_t slot_w(const steps *s, uint32_t side) {
    return SLOT_W + side * s->p->k;
}

void steps_expand_private(steps *s, const uint8_t *in) {
    const mldsa_params *p = s->p;
    const uint32_t k = p->k, l = p->l, count = l + 2 * k, format = eta_format(p);
    s->secret_slots = count;
    steps_reserve(s, 3 * count + k * l);
    share_seed(SEED_RHO);
    /* Spread over the rows of A, so that the transforms run while it is sampled. */
    for (uint32_t i = 0, row = slot_a(p), next = 0; i < k; i++, row += l) {
        for (uint32_t turn = 0; turn < 3 && next < count; turn++, next++) {
            const bool is_t0 = next >= l + k;
            in = unpack(s, SLOT_KEY + next, is_t0 ? ENGINE_FORMAT_T0 : format, in,
                        is_t0 ? MLDSA_T0_BITS : p->eta_bits);
            engine_push(ENGINE_CMD_NTT(SLOT_KEY + next, SLOT_KEY + next));
        }
        sample_row(s, row, i, l);
    }
}

static void sample_mask(steps *s, uint32_t side, uint32_t kappa) {
    const uint32_t l = s->p->l, y = slot_y(s, side);
    const uint32_t sampler = s->p->z_bits == 18 ? ENGINE_SAMPLER_MASK17 : ENGINE_SAMPLER_MASK19;
    for (uint32_t j = 0; j < l; j++) {
        engine_push_to(next_core(s), ENGINE_CMD_SAMPLE(y + j, SEED_RHO_PRIME, sampler, kappa + j));
    }
}

/* Queues NTT(y[j]) for columns [from, to), and adds their terms to w. */
static void multiply_columns(const steps *s, uint32_t side, uint32_t from, uint32_t to) {
    const uint32_t k = s->p->k, l = s->p->l, y = slot_y(s, side), w = slot_w(s, side);
    for (uint32_t j = from; j < to; j++) {
        engine_push(ENGINE_CMD_NTT(y + j, y + j));
    }
    for (uint32_t j = from; j < to; j++) {
        for (uint32_t i = 0, a = slot_a(s->p) + j; i < k; i++, a += l) {
            if (j == 0) {
                engine_push(ENGINE_CMD_MUL(w + i, a, y));
            } else {
                engine_push(ENGINE_CMD_MUL_ADD(w + i, w + i, a, y + j));
            }
        }
    }
}

void steps_commit(steps *s, uint32_t kappa) {
    const uint32_t k = s->p->k, l = s->p->l;
    steps_reserve(s, 3 * l + k * l + k);
    if (kappa == 0) {
        s->side = 0;
        s->columns_ahead = 0;
        engine_push(ENGINE_CMD_SET_ROUNDING(rounding(s->p), s->p->omega));
        share_seed(SEED_RHO_PRIME);
        sample_mask(s, 0, 0);
    } else {
        s->side ^= 1;
    }
    multiply_columns(s, s->side, s->columns_ahead, l);
    for (uint32_t i = 0, w = slot_w(s, s->side); i < k; i++) {
        engine_push(ENGINE_CMD_INTT(w + i, w + i));
    }
    /* Now, as sampling would destroy the challenge's sponge later; on other cores if any. */
    s->backlog = l;
    sample_mask(s, s->side ^ 1, kappa + l);
}

/* The three kinds of product with c, in the order in which they are checked. The low bits of
 * w - c s2 come first, as they fail most often. Product n of k + l + k is one of: */
typedef struct {
    uint32_t first_z; /* c s2[n], before this; */
    uint32_t first_h; /* y[j] + c s1[j], before this; and c t0[i] from it on. */
    uint32_t y, w;
} products;

ENGINE_INLINE void queue_product(const mldsa_params *p, products at, uint32_t n) {
    uint32_t result = slot_temp(n);
    if (n < at.first_z) {
        engine_push_unless_rejected(ENGINE_CMD_MUL(result, SLOT_C, SLOT_KEY + p->l + n));
    } else if (n < at.first_h) {
        const uint32_t j = n - at.first_z;
        result = at.y + j;
        engine_push_unless_rejected(ENGINE_CMD_MUL_ADD(result, result, SLOT_C, SLOT_KEY + j));
    } else {
        engine_push_unless_rejected(ENGINE_CMD_MUL(result, SLOT_C, SLOT_KEY + n));
    }
    engine_push_unless_rejected(ENGINE_CMD_INTT(result, result));
}

ENGINE_INLINE void queue_check(const mldsa_params *p, products at, uint32_t n) {
    if (n < at.first_z) {
        engine_push_unless_rejected(ENGINE_CMD_SUB_CHECK_LOW(at.w + n, at.w + n, slot_temp(n)));
    } else if (n < at.first_h) {
        if (n == at.first_z) {
            engine_push_unless_rejected(ENGINE_CMD_SET_BOUND(p->gamma1 - p->beta));
        }
        engine_push_unless_rejected(ENGINE_CMD_CHECK_NORM(at.y + n - at.first_z));
    } else {
        const uint32_t u = at.w + n - at.first_h;
        if (n == at.first_h) {
            engine_push_unless_rejected(ENGINE_CMD_SET_BOUND(p->gamma2));
        }
        /* The norm of c t0 is at most tau 2^(d-1), which only ML-DSA-44's gamma2 is below. */
        if ((uint32_t)p->tau << (MLDSA_D - 1) >= p->gamma2) {
            engine_push_unless_rejected(ENGINE_CMD_CHECK_NORM(slot_temp(n)));
        }
        /* The hint replaces u = w - c s2. The spare y slot holds HighBits(u) meanwhile. */
        engine_push_unless_rejected(ENGINE_CMD_HIGH_BITS(SLOT_Y + 2 * p->l, u));
        engine_push_unless_rejected(ENGINE_CMD_MAKE_HINT(u, u, slot_temp(n), SLOT_Y + 2 * p->l));
    }
}

int steps_respond(steps *s) {
    const mldsa_params *p = s->p;
    const uint32_t k = p->k, l = p->l, count = 2 * k + l;
    const products at = {k, k + l, slot_y(s, s->side), slot_w(s, s->side)};
    steps_reserve(s, COLUMNS_AHEAD * (k + 1) + 5 * count);

    engine_push(ENGINE_CMD_SAMPLE_BALL(SLOT_C, SEED_CHALLENGE, p->challenge_bytes, p->tau));
    s->columns_ahead = COLUMNS_AHEAD;
    multiply_columns(s, s->side ^ 1, 0, COLUMNS_AHEAD);
    engine_push(ENGINE_CMD_NTT(SLOT_C, SLOT_C));
    engine_push(ENGINE_CMD_SET_BOUND(p->gamma2 - p->beta));
    for (uint32_t n = 0; n < count + PRODUCTS_AHEAD; n++) {
        if (n < count) {
            queue_product(p, at, n);
        }
        if (n >= PRODUCTS_AHEAD) {
            queue_check(p, at, n - PRODUCTS_AHEAD);
        }
    }
    engine_push(ENGINE_CMD_VERDICT());

    /* Declassified: whether the attempt is rejected, and by its timing on which polynomial. */
    uint32_t flags = 0;
    if (s->status == LITEPQC_OK) {
        s->status = engine_wait_verdict(&flags);
    }
    if (flags & ENGINE_STATUS_MALFORMED_MASK) {
        steps_note(s, LITEPQC_ERR_KEY);
    }
    if (s->status != LITEPQC_OK) {
        return s->status;
    }
    return flags & ENGINE_STATUS_REJECTED_MASK ? STEPS_REJECTED : LITEPQC_OK;
}

void steps_emit_response(steps *s, uint8_t *out) {
    const mldsa_params *p = s->p;
    const uint32_t z = slot_y(s, s->side), hints = slot_w(s, s->side), format = z_format(p);
    engine_target(out, (size_t)(p->sig_bytes - p->challenge_bytes));
    for (uint32_t j = 0; j < p->l; j++) {
        engine_push(ENGINE_CMD_PACK(z + j, format));
    }
    for (uint32_t i = 0; i < p->k; i++) {
        engine_push(ENGINE_CMD_PACK_HINT(hints + i, p->omega));
    }
    engine_push(ENGINE_CMD_HINT_END(p->omega));
}
