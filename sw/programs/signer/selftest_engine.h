/* Known-answer tests of single units of the engine, for the backends that use it. */
#ifndef SIGNER_SELFTEST_ENGINE_H
#define SIGNER_SELFTEST_ENGINE_H

#include <stdbool.h>

#endif
