/* Handling secrets: word access, constant-time comparison, declassification, and the stack. */
#ifndef LITEPQC_SECRET_H
#define LITEPQC_SECRET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "litepqc/wipe.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bytes are read as little-endian words");

/* A word that may overlay bytes. The core traps on one that is not aligned. */
typedef uint32_t __attribute__((may_alias)) lpq_word;

static inline bool lpq_aligned(const void *pointer) {
    return (uintptr_t)pointer % sizeof(lpq_word) == 0;
}

/* Whether ML-DSA's secrets are in two shares, and what only that needs. */
#ifdef LITEPQC_MASKED
#define LPQ_MASKED 1
#define IF_MASKED(...) __VA_ARGS__
#else
#define LPQ_MASKED 0
#define IF_MASKED(...)
#endif

#define LPQ_INLINE static inline __attribute__((always_inline))

/* These keep the usual path in few lines of the instruction cache, where a miss costs 15 cycles. */
#define LPQ_USUALLY(condition) __builtin_expect(!!(condition), 1)
#define LPQ_RARELY(condition) __builtin_expect(!!(condition), 0)
#define LPQ_COLD __attribute__((cold, noinline))

/* The linker keeps the functions of one group together, by their places from 0 to 9, and the groups
 * in alphabetical order. An operation then cannot evict its own code from a direct-mapped
 * instruction cache. */
#ifdef __riscv
#define LPQ_WITH(group, place) __attribute__((noinline, section(".text.sorted.lpq_" #group #place)))
#else
#define LPQ_WITH(group, place) __attribute__((noinline))
#endif

/* Every value that derives from a secret and may steer a branch or an address. */
typedef enum {
    PUBLIC_RHO,           /* Part of the public key. */
    PUBLIC_T1,            /* The rest of the public key. */
    PUBLIC_ETA_REJECTION, /* Whether ExpandS keeps a nibble; says nothing of the kept ones. */
    PUBLIC_KEY_VALIDITY,  /* Whether a private key is in range and consistent. */
    PUBLIC_CHALLENGE,     /* c~, of rejected attempts too: a hash of mu and w1. */
    PUBLIC_FAILED_CHECK,  /* That a norm check failed, and on which polynomial. */
    PUBLIC_HINT_COUNT,    /* The number of hints in an attempt. */
    PUBLIC_RESPONSE,      /* z and the hints of the accepted attempt: the signature. */
    PUBLIC_T,             /* ML-KEM's public key. */
    PUBLIC_CONTRACT,      /* In host builds: that a contract holds, which it always does. */
} lpq_public;

#ifdef LITEPQC_VALGRIND
#include <valgrind/memcheck.h>
#endif

/* Compiles to nothing, except in the taint run, where it clears the taint. */
static inline void lpq_declassify(lpq_public why, const void *value, size_t len) {
    (void)why;
#ifdef LITEPQC_VALGRIND
    (void)VALGRIND_MAKE_MEM_DEFINED(value, len);
#else
    (void)value;
    (void)len;
#endif
}

static inline uint32_t lpq_declassified(lpq_public why, uint32_t value) {
    lpq_declassify(why, &value, sizeof value);
    return value;
}

/* Hides a value's range from the compiler, which could otherwise turn a mask into a branch. */
LPQ_INLINE int32_t lpq_opaque(int32_t value) {
    __asm__("" : "+r"(value));
    return value;
}

/* All ones if value is negative, otherwise 0. */
LPQ_INLINE int32_t lpq_negative(int32_t value) {
    // cppcheck-suppress shiftTooManyBitsSigned ; GCC defines the shift as arithmetic.
    return lpq_opaque(value >> 31);
}

/* Non-zero if the buffers differ, in a time that depends on len and their alignment alone. */
static inline uint32_t lpq_differ(const uint8_t *a, const uint8_t *b, size_t len) {
    uint32_t difference = 0;
    size_t i = 0;
    if (lpq_aligned(a) && lpq_aligned(b)) {
        for (; i + 16 <= len; i += 16) {
            const lpq_word *x = (const lpq_word *)(a + i), *y = (const lpq_word *)(b + i);
            difference |= (x[0] ^ y[0]) | (x[1] ^ y[1]) | (x[2] ^ y[2]) | (x[3] ^ y[3]);
        }
    }
    for (; i < len; i++) {
        difference |= a[i] ^ b[i];
    }
    return difference;
}

LPQ_INLINE void lpq_zero_eight(volatile lpq_word *words) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        words[i] = 0;
    }
}

/* Zeroes the whole blocks of 64 bytes in len, and returns their end. */
LPQ_INLINE volatile lpq_word *lpq_zero_blocks(volatile lpq_word *words, size_t len) {
    /* A store takes the bus for two cycles, so the add in their midst is free. */
    for (const volatile lpq_word *end = words + len / 64 * 16; words != end;) {
        lpq_zero_eight(words);
        words += 16;
        __asm__ volatile("" : "+r"(words));
        lpq_zero_eight(words - 8);
    }
    return words;
}

/* The body of a function that clears `bytes` of stack, a multiple of 64. It calls nothing: a frame
 * with a saved return address has padding beside it, which keeps what an earlier call left there.
 * So has a wrapper's frame, which is why wrappers end with this call, and have no frame by then. */
#define LPQ_WIPE_FRAME(bytes)                                                                      \
    lpq_word frame[(bytes) / 4];                                                                   \
    (void)lpq_zero_blocks(frame, sizeof frame)

/* Clears the stack below the caller, where finished calls may have spilled secrets. */
void lpq_wipe_stack(void);

#endif
