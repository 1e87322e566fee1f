/* A noise source whose byte is in $NOISE_BYTE, and which fails after $NOISE_READS seeds. */
#include <stdlib.h>
#include <string.h>

#include "hal.h"

static int setting(const char *name) {
    const char *text = getenv(name);
    return text == NULL ? 0 : atoi(text);
}

enum hal_entropy_status __wrap_hal_entropy_read(uint8_t *out, size_t length) {
    static int reads;
    bool healthy = reads < setting("NOISE_READS");
    reads += length == HAL_ENTROPY_SEED_BYTES;
    memset(out, healthy ? setting("NOISE_BYTE") : 0, length);
    return healthy ? HAL_ENTROPY_OK : HAL_ENTROPY_FAILED;
}
