/* The engine's port where its DMA sees what the CPU sees, at the same addresses: through a
 * coherent port such as a Zynq's ACP, or in uncached memory.
 *
 * Compile with -DLITEPQC_ENGINE_BASE=address, mapped as device memory. */
#include "../engine/port.h"

static volatile uint32_t *engine_register(uint32_t offset) {
    return (volatile uint32_t *)((uintptr_t)LITEPQC_ENGINE_BASE + offset);
}

/* Orders accesses to memory with those to devices, which the compiler's own fence need not. */
static void barrier(void) {
#if defined(__arm__) || defined(__aarch64__)
    __asm__ volatile("dsb sy" ::: "memory");
#elif defined(__riscv)
    __asm__ volatile("fence iorw, iorw" ::: "memory");
#else
    __sync_synchronize();
#endif
}

uint32_t engine_port_read(uint32_t offset) {
    return *engine_register(offset);
}

void engine_port_write(uint32_t offset, uint32_t value) {
    *engine_register(offset) = value;
}

uint32_t engine_port_map(const void *bytes, size_t len) {
    (void)len;
    barrier();
    return (uint32_t)(uintptr_t)bytes;
}

void engine_port_acquire(void) {
    barrier();
}
