/* Bernstein's SURF in counter mode, keyed with the digits of pi. pqm4's testvectors program draws
 * from the same stream, so the two outputs can be compared line by line. */
#include "randombytes.h"

#define BLOCK_WORDS 8
#define STATE_WORDS 12

static const uint8_t *injected;
static size_t injected_left;

static void surf(uint32_t block[BLOCK_WORDS], uint32_t counter) {
    static const char pi[] = "31415926535897932384626433832795";
    static const uint8_t rotations[4] = {5, 7, 9, 13};
    uint32_t key[32], state[STATE_WORDS], sum = 0;
    for (int i = 0; i < 32; i++) {
        key[i] = (uint32_t)(pi[i] - '0');
    }
    for (int i = 0; i < STATE_WORDS; i++) {
        state[i] = key[STATE_WORDS + i] ^ (i == 0 ? counter : 0);
    }
    uint32_t last = state[STATE_WORDS - 1];
    for (int round = 1; round <= 32; round++) {
        sum += 0x9e3779b9u;
        for (int i = 0; i < STATE_WORDS; i++) {
            unsigned turn = rotations[i % 4];
            state[i] += ((last ^ key[i]) + sum) ^ (last << turn | last >> (32 - turn));
            last = state[i];
        }
        for (int i = 0; i < BLOCK_WORDS && round % 16 == 0; i++) {
            block[i] = (round == 16 ? key[24 + i] : block[i]) ^ state[4 + i];
        }
    }
}

void randombytes_inject(const uint8_t *bytes, size_t len) {
    injected = bytes;
    injected_left = len;
}

/* Weak, so that a program or folder may bring its own. */
__attribute__((weak)) int randombytes(uint8_t *out, size_t len) {
    static uint32_t block[BLOCK_WORDS], counter, left;
    for (size_t i = 0; i < len; i++) {
        if (injected_left > 0) {
            injected_left--;
            out[i] = *injected++;
            continue;
        }
        if (left == 0) {
            surf(block, ++counter);
            left = BLOCK_WORDS;
        }
        out[i] = (uint8_t)block[--left]; /* One byte of each word, from the last. */
    }
    return 0;
}
