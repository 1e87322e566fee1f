#include "signing.h"

#include <stdbool.h>
#include <string.h>

#include "arena.h"
#include "generator.h"
#include "litepqc/mldsa.h"

_Static_assert((int)FORMAT_PURE == MLDSA_PURE && (int)FORMAT_PREHASH == MLDSA_PREHASH &&
                   (int)FORMAT_INTERNAL == MLDSA_INTERNAL && (int)FORMAT_MU == MLDSA_MU,
               "formats go to the library as they arrive");

#define TR_OFFSET 64 /* A private key starts with rho and K. */

typedef struct {
    mldsa_alg alg;
    size_t pk_length, sk_length, signature_length;
} scheme;

/* The library holds the prepared form only until its next unprepared call, so the bytes stay. */
static struct {
    _Alignas(4) uint8_t sk[MLDSA_MAX_PRIVATE_KEY_BYTES];
    uint8_t tr[64];
    uint8_t alg;
    mldsa_prepared prepared;
} loaded;

static bool find_scheme(scheme *s, uint8_t alg) {
    *s = (scheme){(mldsa_alg)alg, MLDSA_PUBLIC_KEY_BYTES(alg), MLDSA_PRIVATE_KEY_BYTES(alg),
                  MLDSA_SIGNATURE_BYTES(alg)};
    return s->pk_length != 0;
}

static size_t tr_length(mldsa_alg alg) {
    return alg < MLDSA_DILITHIUM2 ? 64 : 32;
}

void signing_describe(wire_info *info) {
    scheme s;
    for (uint8_t alg = 0; alg < 32; alg++)
        info->algorithms |= (uint32_t)find_scheme(&s, alg) << alg;
    info->loaded_alg = loaded.alg;
    memcpy(info->loaded_tr, loaded.tr, sizeof loaded.tr);
}

litepqc_status signing_zeroize(void) {
    litepqc_wipe(&loaded, sizeof loaded);
    return litepqc_zeroize();
}

static bool is_loaded(const scheme *s, const uint8_t *tr, size_t length) {
    return loaded.alg == s->alg && length == tr_length(s->alg) &&
           memcmp(tr, loaded.tr, length) == 0;
}

/* Expands or checks a private key in any form, and derives its public key. */
static litepqc_status import_key(const scheme *s, uint8_t form, const uint8_t *key, size_t length,
                                 uint8_t *pk, const uint8_t **sk) {
    switch (form) {
    case FORM_SEED: {
        if (length != MLDSA_SEED_BYTES)
            return LITEPQC_ERR_LENGTH;
        uint8_t *expanded = arena_take(s->sk_length);
        *sk = expanded;
        return mldsa_keygen(s->alg, pk, s->pk_length, expanded, s->sk_length, key);
    }
    case FORM_EXPANDED:
        *sk = key;
        return mldsa_public_key(s->alg, pk, s->pk_length, key, length);
    case FORM_LOADED:
        if (!is_loaded(s, key, length))
            return LITEPQC_ERR_EVICTED;
        *sk = loaded.sk;
        return mldsa_public_key(s->alg, pk, s->pk_length, loaded.sk, s->sk_length);
    default:
        return LITEPQC_ERR_ARGUMENT;
    }
}

enum wire_status serve_keygen(call *c) {
    const wire_keygen *request = call_read(c, sizeof *request);
    scheme s;
    if (request == NULL || c->left != 0 || !find_scheme(&s, request->alg) ||
        (request->flags & ~(FLAG_FIXED | FLAG_EXPANDED)))
        return STATUS_MALFORMED;

    /* The public key goes last, so that no secret stays in the UART's FIFO. */
    size_t sk_sent = request->flags & FLAG_EXPANDED ? s.sk_length : 0;
    uint8_t *seed = call_answer(c, MLDSA_SEED_BYTES + sk_sent + s.pk_length);
    uint8_t *sk = sk_sent ? seed + MLDSA_SEED_BYTES : arena_take(s.sk_length);
    uint8_t *pk = seed + MLDSA_SEED_BYTES + sk_sent;
    if (request->flags & FLAG_FIXED) {
        memcpy(seed, request->seed, MLDSA_SEED_BYTES);
    } else {
        litepqc_status status = generator_draw(seed, MLDSA_SEED_BYTES);
        if (status != LITEPQC_OK)
            return call_status(status);
    }
    call_start(c);
    return call_stop(c, mldsa_keygen(s.alg, pk, s.pk_length, sk, s.sk_length, seed));
}

static enum wire_status serve_key(call *c, bool keep) {
    const wire_key *request = call_read(c, sizeof *request);
    scheme s;
    if (request == NULL || request->reserved != 0 || !find_scheme(&s, request->alg) ||
        (keep && request->form == FORM_LOADED))
        return STATUS_MALFORMED;
    if (c->left > s.sk_length)
        return STATUS_LENGTH;

    uint8_t *pk = call_answer(c, s.pk_length);
    const uint8_t *sk = NULL;
    call_start(c);
    litepqc_status status = import_key(&s, request->form, c->next, c->left, pk, &sk);
    if (status == LITEPQC_OK && keep) {
        litepqc_wipe(&loaded, sizeof loaded);
        memcpy(loaded.sk, sk, s.sk_length);
        memcpy(loaded.tr, sk + TR_OFFSET, tr_length(s.alg));
        loaded.alg = request->alg;
        status = mldsa_prepare_private(&loaded.prepared, s.alg, loaded.sk, s.sk_length);
        if (status != LITEPQC_OK)
            signing_zeroize();
    }
    return call_stop(c, status);
}

enum wire_status serve_public(call *c) {
    return serve_key(c, false);
}

enum wire_status serve_load(call *c) {
    return serve_key(c, true);
}

/* The context and the message end the payloads of both SIGN and VERIFY. */
static enum wire_status read_message(call *c, mldsa_message *message, size_t context_length) {
    if (context_length > MLDSA_MAX_CONTEXT_BYTES)
        return STATUS_CONTEXT;
    message->context = call_read(c, context_length);
    message->context_len = context_length;
    message->data = c->next;
    message->len = c->left;
    if (message->context == NULL)
        return STATUS_MALFORMED;
    return message->len > WIRE_MAX_MESSAGE ? STATUS_TOO_LARGE : STATUS_OK;
}

static enum wire_status sign_prepared(call *c, const scheme *s, uint8_t *signature,
                                      const mldsa_message *message, const uint8_t *rnd) {
    call_start(c);
    return call_stop(c, mldsa_sign_prepared(&loaded.prepared, signature, s->signature_length,
                                            message, rnd, &c->cost.attempts));
}

static enum wire_status sign_loaded(call *c, const scheme *s, uint8_t *signature,
                                    const mldsa_message *message, const uint8_t *rnd) {
    enum wire_status status = sign_prepared(c, s, signature, message, rnd);
    if (status != STATUS_NO_KEY)
        return status;
    status = call_status(mldsa_prepare_private(&loaded.prepared, s->alg, loaded.sk, s->sk_length));
    return status == STATUS_OK ? sign_prepared(c, s, signature, message, rnd) : status;
}

enum wire_status serve_sign(call *c) {
    const wire_sign *request = call_read(c, sizeof *request);
    scheme s;
    if (request == NULL || !find_scheme(&s, request->alg) ||
        (request->flags & ~(uint32_t)(FLAG_FIXED | FLAG_CHECK)))
        return STATUS_MALFORMED;
    const uint8_t *key = call_read(c, request->key_length);
    if (key == NULL || request->key_length > s.sk_length)
        return STATUS_LENGTH;
    mldsa_message message = {.format = (mldsa_format)request->format,
                             .prehash = (mldsa_prehash)request->prehash};
    enum wire_status status = read_message(c, &message, request->context_length);
    if (status != STATUS_OK)
        return status;

    bool use_loaded = request->form == FORM_LOADED;
    bool check = request->flags & FLAG_CHECK;
    const uint8_t *rnd = request->flags & FLAG_FIXED ? request->rnd : NULL;
    const uint8_t *sk = NULL;
    uint8_t *pk = arena_take(s.pk_length);
    uint8_t *signature = call_answer(c, s.signature_length);

    /* Importing evicts the prepared key, so a loaded one is imported only for its public key. */
    if (use_loaded && !check)
        status = is_loaded(&s, key, request->key_length) ? STATUS_OK : STATUS_NO_KEY;
    else
        status = call_status(import_key(&s, request->form, key, request->key_length, pk, &sk));
    if (status != STATUS_OK)
        return status;

    if (use_loaded) {
        status = sign_loaded(c, &s, signature, &message, rnd);
    } else {
        call_start(c);
        status = call_stop(c, mldsa_sign(s.alg, signature, s.signature_length, &message, sk,
                                         s.sk_length, rnd, &c->cost.attempts));
    }
    if (status == STATUS_OK && check &&
        mldsa_verify(s.alg, signature, s.signature_length, &message, pk, s.pk_length) != LITEPQC_OK)
        return STATUS_FAULT;
    return status;
}

enum wire_status serve_verify(call *c) {
    const wire_verify *request = call_read(c, sizeof *request);
    if (request == NULL || request->reserved != 0)
        return STATUS_MALFORMED;
    const uint8_t *pk = call_read(c, request->key_length);
    const uint8_t *signature = call_read(c, request->signature_length);
    if (pk == NULL || signature == NULL)
        return STATUS_MALFORMED;
    mldsa_message message = {.format = (mldsa_format)request->format,
                             .prehash = (mldsa_prehash)request->prehash};
    enum wire_status status = read_message(c, &message, request->context_length);
    if (status != STATUS_OK)
        return status;
    call_start(c);
    return call_stop(c, mldsa_verify((mldsa_alg)request->alg, signature, request->signature_length,
                                     &message, pk, request->key_length));
}
