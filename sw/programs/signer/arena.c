#include "arena.h"

#include <stdint.h>

#include "hal.h"
#include "kem.h"
#include "litepqc/shares.h"
#include "protocol.h"
#include "secret.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define GUARD_BYTES 8
#else
#define ASAN_POISON_MEMORY_REGION(start, length) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, length) ((void)0)
#define GUARD_BYTES 0
#endif

/* A share has lines of its own, so that reading its neighbour does not bring it into the cache. */
#define ALIGNMENT (LPQ_MASKED ? HAL_CACHE_LINE_BYTES : 8)

/* SIGN needs the most. 645 covers the context, records, seed, rnd, tr and alignment. */
#define FOR_SHARES (WIRE_SHARE_GAP + MLDSA_MAX_MASK_BYTES + 16 * HAL_CACHE_LINE_BYTES + 8)
#define ARENA_BYTES                                                                                \
    (WIRE_MAX_MESSAGE + MLDSA_MAX_PRIVATE_KEY_BYTES + MLDSA_MAX_PUBLIC_KEY_BYTES +                 \
     MLDSA_MAX_SIGNATURE_BYTES + 645 + LPQ_MASKED * FOR_SHARES)

#define STACK_SCRUB_BYTES (SIGNER_MLKEM ? 5632 : 4608) /* Above the library's deepest call. */

static _Alignas(ALIGNMENT) uint8_t arena[ARENA_BYTES];
_Static_assert(ARENA_BYTES % ALIGNMENT == 0, "the kept block is aligned from the end");
static size_t used, kept; /* From its start, and from its end. */

static size_t room_for(size_t length) {
    size_t room = (length + GUARD_BYTES + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (room > sizeof arena - used - kept)
        hal_abort("signer: out of memory");
    return room;
}

void *arena_take(size_t length) {
    uint8_t *start = arena + used;
    ASAN_POISON_MEMORY_REGION(start, sizeof arena - used - kept);
    ASAN_UNPOISON_MEMORY_REGION(start, length);
    used += room_for(length);
    return start;
}

void *arena_keep(size_t length) {
    kept = room_for(length);
    ASAN_UNPOISON_MEMORY_REGION(arena + sizeof arena - kept, kept);
    return arena + sizeof arena - kept;
}

void arena_drop_kept(void) {
    litepqc_wipe(arena + sizeof arena - kept, kept);
    kept = 0;
}

void arena_release(void) {
    ASAN_UNPOISON_MEMORY_REGION(arena, sizeof arena);
    litepqc_wipe(arena, used);
    used = 0;
}

static __attribute__((noinline)) void scrub_stack(void) {
    LPQ_WIPE_FRAME(STACK_SCRUB_BYTES);
}

void arena_scrub(void) {
    arena_release();
    hal_dcache_scrub(arena, sizeof arena);
    scrub_stack(); /* Its stores also clear the lines of the stack that are still in the cache. */
}
