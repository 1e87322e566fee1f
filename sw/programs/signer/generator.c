/* Every step computes  key || output = SHAKE256(purpose || key || input)  and forgets the old key,
 * so the state tells nothing about earlier outputs. Fresh noise, where there is a healthy source,
 * is the input of every draw. */
#include "generator.h"

#include "hal.h"
#include "litepqc/mldsa.h"

enum purpose { PURPOSE_SEED, PURPOSE_DRAW };

static struct {
    uint8_t purpose;
    uint8_t key[64];
} state;
static bool seeded;

void generator_zeroize(void) {
    litepqc_wipe(&state, sizeof state);
    seeded = false;
}

static litepqc_status step(enum purpose purpose, const uint8_t *in, size_t in_length, uint8_t *out,
                           size_t out_length) {
    litepqc_hash_state hash;
    state.purpose = (uint8_t)purpose;
    litepqc_status status = litepqc_hash_init(&hash, LITEPQC_SHAKE256);
    if (status == LITEPQC_OK)
        status = litepqc_hash_absorb(&hash, (const uint8_t *)&state, sizeof state);
    if (status == LITEPQC_OK)
        status = litepqc_hash_absorb(&hash, in, in_length);
    if (status == LITEPQC_OK)
        status = litepqc_hash_squeeze(&hash, state.key, sizeof state.key);
    if (status == LITEPQC_OK)
        status = litepqc_hash_squeeze(&hash, out, out_length);
    litepqc_hash_wipe(&hash);
    /* A failed step may have left the key zero or half written. */
    if (status != LITEPQC_OK)
        generator_zeroize();
    seeded = status == LITEPQC_OK;
    return status;
}

litepqc_status generator_seed(const uint8_t *entropy, size_t length) {
    return step(PURPOSE_SEED, entropy, length, NULL, 0);
}

litepqc_status generator_draw(uint8_t *out, size_t length) {
    uint8_t noise[HAL_ENTROPY_SEED_BYTES];
    size_t noise_length =
        hal_entropy_read(noise, sizeof noise) == HAL_ENTROPY_OK ? sizeof noise : 0;
    if (!seeded && noise_length == 0)
        return LITEPQC_ERR_RANDOM;
    litepqc_status status = step(PURPOSE_DRAW, noise, noise_length, out, length);
    litepqc_wipe(noise, noise_length);
    return status;
}

int randombytes(uint8_t *out, size_t len) {
    return generator_draw(out, len);
}

bool generator_seeded(void) {
    return seeded;
}

enum wire_noise generator_noise(void) {
    uint8_t sample;
    switch (hal_entropy_read(&sample, sizeof sample)) {
    case HAL_ENTROPY_OK:
        return NOISE_HEALTHY;
    case HAL_ENTROPY_ABSENT:
        return NOISE_ABSENT;
    default:
        return NOISE_FAILED;
    }
}
