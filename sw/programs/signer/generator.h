/* The signer's random generator, which also supplies the library's randombytes. */
#ifndef SIGNER_GENERATOR_H
#define SIGNER_GENERATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "litepqc/status.h"
#include "protocol.h"

litepqc_status generator_seed(const uint8_t *entropy, size_t length);

/* Fails with LITEPQC_ERR_RANDOM unless the host or a healthy noise source has given entropy. */
litepqc_status generator_draw(uint8_t *out, size_t length);

bool generator_seeded(void);
enum wire_noise generator_noise(void);
void generator_zeroize(void);

#endif
