#include "fips202.h"

#include "hal.h"

void fips202_fail(litepqc_status status) {
    hal_abort(status == LITEPQC_ERR_INTERRUPTED
                  ? "the scheme interleaves two hashes, and the hash unit holds one; use the "
                    "software or ise backend"
                  : "a hash call failed");
}
