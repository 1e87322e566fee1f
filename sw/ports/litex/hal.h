/* What the engine's driver needs of LiteX's CPU support. */
#ifndef LITEPQC_LITEX_HAL_H
#define LITEPQC_LITEX_HAL_H

#include <system.h>

/* The DMA goes through the L2 cache as the CPU does, so only the CPU's own can be stale. */
static inline void hal_dcache_invalidate(void) {
    flush_cpu_dcache();
    __asm__ volatile("" ::: "memory"); /* LiteX's function is no barrier to the compiler. */
}

#endif
