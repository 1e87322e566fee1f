/* The one buffer that holds a request, the keys that it expands to, and the answer. */
#ifndef SIGNER_ARENA_H
#define SIGNER_ARENA_H

#include <stddef.h>

/* Zeroed bytes, aligned for any record. The protocol's limits keep every request within the
 * arena, so running out is a bug, and halts. */
void *arena_take(size_t length);

/* Erases everything taken. */
void arena_release(void);

/* The same, and the copies that earlier calls may have left on the stack and in the data cache. */
void arena_scrub(void);

#endif
