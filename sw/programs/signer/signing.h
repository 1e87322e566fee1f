/* The requests that involve keys, and the one key that stays loaded. */
#ifndef SIGNER_SIGNING_H
#define SIGNER_SIGNING_H

#include "call.h"

enum wire_status serve_keygen(call *c);
enum wire_status serve_public(call *c);
enum wire_status serve_load(call *c);
enum wire_status serve_sign(call *c);
enum wire_status serve_verify(call *c);

/* Fills in the algorithms and the loaded key. */
void signing_describe(wire_info *info);

/* Erases the loaded key here and in the library. */
litepqc_status signing_zeroize(void);

#endif
