/* One spelling for the signature scheme under test: a user's folder, or this project's api.h.
 *
 * scheme_names.h is generated from the scheme's header. It includes that header, and gives its
 * prefix, its type for lengths, and whether its calls take a context. */
#ifndef LITEPQC_PQM4_SCHEME_H
#define LITEPQC_PQM4_SCHEME_H

#include <stddef.h>
#include <stdint.h>

#include "scheme_names.h"

#if SCHEME_TAKES_CONTEXT
#define SCHEME_AND_KEY(key) NULL, 0, key
#else
#define SCHEME_AND_KEY(key) key
#endif

static inline int scheme_keypair(uint8_t *pk, uint8_t *sk) {
    return SCHEME_KEYPAIR(pk, sk);
}

static inline int scheme_sign(uint8_t *sm, size_t *sm_len, const uint8_t *m, size_t m_len,
                              const uint8_t *sk) {
    SCHEME_LENGTH length = 0;
    int status = SCHEME_SIGN(sm, &length, m, m_len, SCHEME_AND_KEY(sk));
    *sm_len = (size_t)length;
    return status;
}

static inline int scheme_open(uint8_t *m, size_t *m_len, const uint8_t *sm, size_t sm_len,
                              const uint8_t *pk) {
    SCHEME_LENGTH length = 0;
    int status = SCHEME_OPEN(m, &length, sm, sm_len, SCHEME_AND_KEY(pk));
    *m_len = (size_t)length;
    return status;
}

#endif
