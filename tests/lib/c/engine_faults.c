/* Fails the engine at a chosen read of its registers. */
#include "engine_model.h"

/* Counts reads down, and strikes at the one that makes it 0. */
int reads_left = -1;
/* 0: the engine reports an error. 1: it stops answering, and reads as zeros, until this is 0. */
int dies;

uint32_t __real_engine_port_read(uint32_t offset);
uint32_t __wrap_engine_port_read(uint32_t offset) {
    if (reads_left > 0 && --reads_left == 0 && !dies) {
        engine_model_fail(engine_model_native(), ENGINE_ERROR_ADDRESS);
    }
    return dies && reads_left == 0 ? 0 : __real_engine_port_read(offset);
}
