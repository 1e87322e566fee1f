/* ML-DSA's steps over polynomial primitives. */
#include "pack.h"
#include "sample.h"
#include "steps.h"

#ifdef LITEPQC_BACKEND_OFFLOAD
#include "offload.h"
#else
#define lpq_offload_failed() false
#define lpq_offload_end(wipe) false
#endif

#define T0_BIAS (1 << (MLDSA_D - 1))
/* Prepared private keys keep NTT(t0) in the column that no set's A reaches. */
#define T0_COLUMN MLDSA_MAX_L

static struct {
    /* A. Verification appends NTT(t1 2^d) as column l, and -NTT(c) to the vector, so that one sum
     * of products gives a row of A z - c t1 2^d. */
    poly matrix[MLDSA_MAX_K][MLDSA_MAX_L + 1];
    poly vector[MLDSA_MAX_L + 1]; /* NTT of s1, y or z; then of c. */
    poly pairs[MLDSA_MAX_K];      /* NTT(s2 + POLY_PAIR_SCALE s1). */
    poly y[MLDSA_MAX_L];          /* y, then z. */
    poly low[MLDSA_MAX_K];        /* s2, or the low bits of w. */
    poly high[MLDSA_MAX_K];       /* t1, or w1 and then the hints. */
    poly scratch;
    bool holds_private_key; /* Whether pairs and T0_COLUMN need wiping. */
} ws;

static void wipe_polys(poly *first, unsigned count) {
    litepqc_wipe(first, count * sizeof *first);
}

void lpq_steps_wipe(steps *s, steps_wipe wipe) {
    const mldsa_params *p = s->p;
    if (wipe == WIPE_ALL) {
        litepqc_wipe(lpq_seeds[SEED_KEY], sizeof lpq_seeds[SEED_KEY]);
        for (unsigned i = 0; i < p->k && ws.holds_private_key; i++) {
            wipe_polys(&ws.pairs[i], 1);
            wipe_polys(&ws.matrix[i][T0_COLUMN], 1);
        }
        ws.holds_private_key = false;
    }
    if (wipe != WIPE_NOTHING) {
        litepqc_wipe(lpq_seeds[SEED_NOISE], sizeof lpq_seeds[SEED_NOISE]);
        litepqc_wipe(lpq_seeds[SEED_CHALLENGE], sizeof lpq_seeds[SEED_CHALLENGE]);
        wipe_polys(ws.vector, p->l + 1u);
        wipe_polys(ws.y, p->l);
        wipe_polys(ws.low, p->k);
        wipe_polys(ws.high, p->k);
        wipe_polys(&ws.scratch, 1);
        lpq_xof_wipe(&s->sponge);
    }
    if (lpq_offload_end(wipe != WIPE_NOTHING)) {
        s->sponge.status = LITEPQC_ERR_HARDWARE;
    }
    if (wipe != WIPE_NOTHING) {
        lpq_wipe_stack(); /* Last, so that it takes this function's frame too. */
    }
}

static litepqc_status wipe_all(const mldsa_params *p) {
    steps s;
    begin_with(&s, p, false);
    lpq_steps_wipe(&s, WIPE_ALL);
    return steps_status(&s);
}

void lpq_steps_erase_key(const mldsa_params *p) {
    (void)wipe_all(p); /* Hardware that fails here is reset, which erases its share as well. */
}

litepqc_status lpq_backend_zeroize(void) {
    static const mldsa_params whole = {.k = MLDSA_MAX_K, .l = MLDSA_MAX_L};
    return wipe_all(&whole);
}

/* ExpandA (Algorithm 32). */
static void expand_matrix(steps *s) {
    for (unsigned i = 0; i < s->p->k; i++) {
        for (unsigned j = 0; j < s->p->l; j++) {
            lpq_sample_uniform(&ws.matrix[i][j], &s->sponge, lpq_seeds[SEED_RHO], i << 8 | j);
        }
    }
}

/* out = the inverse NTT of the sum of a[i] b[i]. */
static void multiply(poly *out, const poly *a, const poly *b, unsigned count) {
    lpq_pwm(out, a, b, count);
    lpq_ntt_inverse(out);
}

/* Polynomial n of s1 || s2. */
static poly *secret(const mldsa_params *p, unsigned n) {
    return n < p->l ? &ws.vector[n] : &ws.low[n - p->l];
}

void lpq_steps_expand_secrets(steps *s, secret_out packed) {
    const mldsa_params *p = s->p;
    uint8_t *out = packed.bytes;
    for (unsigned n = 0; n < p->l + p->k; n++) {
        lpq_sample_eta(secret(p, n), &s->sponge, lpq_seeds[SEED_NOISE], n, p->eta);
        out = lpq_pack_signed(out, secret(p, n), p->eta_bits, p->eta);
    }
}

void lpq_steps_import_secrets(steps *s, secret_in packed) {
    const mldsa_params *p = s->p;
    const uint8_t *in = packed.bytes;
    uint32_t out_of_range = 0;
    for (unsigned n = 0; n < p->l + p->k; n++) {
        in = lpq_unpack_signed(secret(p, n), in, p->eta_bits, p->eta);
        out_of_range |= lpq_round_exceeds(secret(p, n), p->eta + 1);
    }
    if (lpq_declassified(PUBLIC_KEY_VALIDITY, out_of_range)) {
        steps_note(s, LITEPQC_ERR_KEY);
    }
}

void lpq_steps_derive_public(steps *s, uint8_t *out) {
    const mldsa_params *p = s->p;
    expand_matrix(s);
    for (unsigned j = 0; j < p->l; j++) {
        lpq_ntt(&ws.vector[j], &ws.vector[j]);
    }
    for (unsigned i = 0; i < p->k; i++) {
        multiply(&ws.scratch, ws.matrix[i], ws.vector, p->l);
        lpq_round_power2(&ws.high[i], &ws.scratch, &ws.scratch, &ws.low[i]);
        lpq_declassify(PUBLIC_T1, &ws.high[i], sizeof(poly));
        out = lpq_pack_signed(out, &ws.scratch, MLDSA_T0_BITS, T0_BIAS);
    }
}

static void pack_and_absorb_high(steps *s, uint8_t *out, unsigned bits) {
    uint8_t *end = out;
    for (unsigned i = 0; i < s->p->k; i++) {
        end = lpq_pack_unsigned(end, &ws.high[i], bits);
    }
    lpq_steps_hash_bytes(s, out, (size_t)(end - out));
}

void lpq_steps_emit_t1(steps *s, uint8_t *out) {
    pack_and_absorb_high(s, out, MLDSA_T1_BITS);
}

void lpq_steps_hash_w1(steps *s) {
    _Static_assert(sizeof ws.scratch >= 8 * MLDSA_POLY_BYTES(4), "w1 must fit");
    if (s->sponge.status == LITEPQC_OK) { /* A malformed signature gives no w1. */
        pack_and_absorb_high(s, (uint8_t *)&ws.scratch, s->p->w1_bits);
    }
}

void lpq_steps_expand_private(steps *s, secret_in packed) {
    const mldsa_params *p = s->p;
    ws.holds_private_key = true;
    lpq_steps_import_secrets(s, packed);
    const uint8_t *in = packed.bytes + (p->sk_t0 - p->sk_secrets);
    for (unsigned i = 0; i < p->k; i++) {
        poly *pair = &ws.low[i], *t0 = &ws.matrix[i][T0_COLUMN];
        if (i < p->l) {
            pair = &ws.vector[i];
            lpq_round_pair(pair, &ws.low[i]);
        }
        lpq_ntt(&ws.pairs[i], pair);
        in = lpq_unpack_signed(t0, in, MLDSA_T0_BITS, T0_BIAS);
        lpq_ntt(t0, t0);
    }
    expand_matrix(s);
}

bool lpq_steps_commit(steps *s, uint32_t kappa) {
    const mldsa_params *p = s->p;
    for (unsigned j = 0; j < p->l; j++) {
        lpq_sample_mask(&ws.y[j], &ws.scratch, &s->sponge, lpq_seeds[SEED_NOISE], kappa + j,
                        p->z_bits);
        lpq_ntt(&ws.vector[j], &ws.y[j]);
    }
    for (unsigned i = 0; i < p->k; i++) {
        multiply(&ws.low[i], ws.matrix[i], ws.vector, p->l);
        lpq_round_decompose(&ws.high[i], &ws.low[i], (int32_t)p->gamma2);
    }
    return false;
}

/* sign * NTT(c), placed after the vector. */
static const poly *transform_challenge(steps *s, int32_t sign) {
    const mldsa_params *p = s->p;
    poly *c = &ws.vector[p->l];
    lpq_sample_in_ball(c, &s->sponge, lpq_seeds[SEED_CHALLENGE], p->challenge_bytes, p->tau, sign);
    lpq_ntt(c, c);
    return c;
}

/* The four checks of Algorithm 7, stopping at the first polynomial that fails one. Once
 * |w0 - c s2| < gamma2 - beta, that difference is r0 and w1 is HighBits(w - c s2). */
static bool accepted(steps *s) {
    const mldsa_params *p = s->p;
    const int32_t gamma2 = (int32_t)p->gamma2;
    const poly *c = transform_challenge(s, 1);
    poly *product = &ws.scratch;
    for (unsigned i = 0; i < p->k; i++) {
        multiply(product, c, &ws.pairs[i], 1);
        uint32_t failed = lpq_round_respond(i < p->l ? &ws.y[i] : NULL, &ws.low[i], product, p);
        if (lpq_declassified(PUBLIC_FAILED_CHECK, failed)) {
            return false;
        }
    }
    uint32_t hints = 0;
    for (unsigned i = 0; i < p->k; i++) {
        multiply(product, c, &ws.matrix[i][T0_COLUMN], 1);
        if (lpq_declassified(PUBLIC_FAILED_CHECK, lpq_round_exceeds(product, gamma2))) {
            return false;
        }
        hints += lpq_round_make_hints(&ws.high[i], &ws.low[i], product, gamma2);
    }
    return lpq_declassified(PUBLIC_HINT_COUNT, hints) <= p->omega;
}

bool lpq_steps_respond(steps *s) {
    s->rejected = !accepted(s);
    if (lpq_offload_failed()) {
        steps_note(s, LITEPQC_ERR_HARDWARE);
    }
    return false;
}

bool lpq_steps_rejected(steps *s) {
    return s->rejected;
}

void lpq_steps_emit_response(steps *s, uint8_t *out) {
    const mldsa_params *p = s->p;
    lpq_declassify(PUBLIC_RESPONSE, ws.y, p->l * sizeof(poly));
    lpq_declassify(PUBLIC_RESPONSE, ws.high, p->k * sizeof(poly));
    for (unsigned j = 0; j < p->l; j++) {
        out = lpq_pack_signed(out, &ws.y[j], p->z_bits, (int32_t)p->gamma1);
    }
    lpq_pack_hints(out, ws.high, p);
}

void lpq_steps_expand_public(steps *s, const uint8_t *t1) {
    expand_matrix(s);
    for (unsigned i = 0; i < s->p->k; i++) {
        poly *column = &ws.matrix[i][s->p->l];
        t1 = lpq_unpack_t1(column, t1);
        lpq_ntt(column, column);
    }
}

bool lpq_steps_recover(steps *s, const uint8_t *t1, const uint8_t *response) {
    const mldsa_params *p = s->p;
    const uint8_t *hints = response + p->l * MLDSA_POLY_BYTES(p->z_bits);
    bool valid = lpq_unpack_hints_valid(hints, p);
    for (unsigned j = 0; j < p->l && valid; j++) {
        poly *z = &ws.vector[j];
        response = lpq_unpack_signed(z, response, p->z_bits, (int32_t)p->gamma1);
        valid = !lpq_round_exceeds(z, (int32_t)p->gamma1 - p->beta);
        lpq_ntt(z, z);
    }
    if (!valid) {
        steps_note(s, LITEPQC_ERR_SIGNATURE);
        return false;
    }
    if (t1 != NULL) {
        lpq_steps_expand_public(s, t1);
    }
    transform_challenge(s, -1);
    for (unsigned i = 0, start = 0; i < p->k; i++) {
        unsigned end = hints[p->omega + i];
        multiply(&ws.scratch, ws.matrix[i], ws.vector, p->l + 1u);
        lpq_round_use_hints(&ws.high[i], &ws.scratch, hints + start, end - start,
                            (int32_t)p->gamma2);
        start = end;
    }
    return false;
}
