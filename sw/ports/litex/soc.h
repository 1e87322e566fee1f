/* In a LiteX SoC, the engine's address and parameters come from the generated headers. */
#ifndef LITEPQC_LITEX_SOC_H
#define LITEPQC_LITEX_SOC_H

#include <generated/mem.h>
#include <generated/soc.h>

#endif
