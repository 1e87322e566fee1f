/* HASH: a message in numbered pieces. */
#ifndef SIGNER_HASHING_H
#define SIGNER_HASHING_H

#include "call.h"

enum wire_status serve_hash(call *c);

/* Ends and erases the message in progress, if any. */
void hashing_abandon(void);

#endif
