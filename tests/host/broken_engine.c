/* Makes the engine's model ignore the command whose opcode is in $IGNORED_OPCODE. */
#include <stdint.h>
#include <stdlib.h>

struct engine_model;
void __real_engine_model_execute(struct engine_model *model, uint32_t opcode, uint32_t core,
                                 uint32_t data);

void __wrap_engine_model_execute(struct engine_model *model, uint32_t opcode, uint32_t core,
                                 uint32_t data) {
    const char *ignored = getenv("IGNORED_OPCODE");
    if (ignored == NULL || opcode != (uint32_t)atoi(ignored))
        __real_engine_model_execute(model, opcode, core, data);
}
