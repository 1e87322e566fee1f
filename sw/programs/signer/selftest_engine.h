/* Known-answer tests of single units of the engine, for the backends that use it. */
#ifndef SIGNER_SELFTEST_ENGINE_H
#define SIGNER_SELFTEST_ENGINE_H

#include <stdbool.h>

#if defined(LITEPQC_BACKEND_ENGINE) || defined(LITEPQC_BACKEND_OFFLOAD)
#define SELFTEST_ENGINE
#endif

/* Resets the engine, and leaves the polynomial in it that the other two start from. */
bool check_engine_dma(void);
bool check_engine_ntt(void);
bool check_engine_pwm(void);

#endif
