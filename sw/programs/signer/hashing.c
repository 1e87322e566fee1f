#include "hashing.h"

#include <stdbool.h>

#include "litepqc/hash.h"

static litepqc_hash_state state;
static uint32_t pieces; /* Absorbed so far; zero if no message is in progress. */

void hashing_abandon(void) {
    if (pieces != 0)
        litepqc_hash_wipe(&state);
    pieces = 0;
}

enum wire_status serve_hash(call *c) {
    const wire_hash *request = call_read(c, sizeof *request);
    if (request == NULL || (request->flags & ~FLAG_LAST))
        return STATUS_MALFORMED;
    if (c->left > WIRE_MAX_MESSAGE || request->digest_length > WIRE_MAX_DIGEST)
        return STATUS_TOO_LARGE;

    bool last = request->flags & FLAG_LAST;
    if (request->index == 0)
        hashing_abandon();
    else if (pieces != 0 && request->index == pieces - 1 && !last)
        return STATUS_OK; /* The host missed the answer; absorb the piece only once. */
    else if (request->index != pieces || pieces == UINT32_MAX)
        return STATUS_NO_STREAM;

    uint8_t *digest = call_answer(c, last ? request->digest_length : 0);
    litepqc_status status = LITEPQC_OK;
    call_start(c);
    if (pieces++ == 0)
        status = litepqc_hash_init(&state, (litepqc_hash_alg)request->function);
    if (status == LITEPQC_OK)
        status = litepqc_hash_absorb(&state, c->next, c->left);
    if (status == LITEPQC_OK && last)
        status = litepqc_hash_squeeze(&state, digest, request->digest_length);
    if (status != LITEPQC_OK || last)
        hashing_abandon();
    return call_stop(c, status);
}
