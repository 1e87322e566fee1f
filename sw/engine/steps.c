/* The start and end of an operation on the engine, and the step that signing shares with
 * verification. */
#include "plan.h"

#define ALL_BANKS ((1u << ENGINE_BANKS) - 1)
#define Y_AND_W_BANKS (1u << 1 | 1u << 2)

void steps_reserve(steps *s, uint32_t commands) {
    if (s->status != LITEPQC_ERR_HARDWARE && engine_reserve(commands + STEPS_SLACK) != LITEPQC_OK) {
        s->status = LITEPQC_ERR_HARDWARE;
    }
}

void steps_begin(steps *s, const mldsa_params *p) {
    engine_push(ENGINE_CMD_BEGIN());
    s->p = p;
    s->status = LITEPQC_OK;
    s->verifying = false;
    s->secret_slots = 0;
    s->turn = s->backlog = 0;
}

void steps_hash_w1(steps *s) {
    const uint32_t k = s->p->k;
    const uint32_t format = s->p->w1_bits == 6 ? ENGINE_FORMAT_W1_6 : ENGINE_FORMAT_W1_4;
    steps_reserve(s, 2 * k);
    for (uint32_t i = 0; i < k; i++) {
        uint32_t w1 = SLOT_HINT + i;
        if (!s->verifying) {
            w1 = slot_temp(i);
            engine_push(ENGINE_CMD_HIGH_BITS(w1, SLOT_W + s->side * k + i));
        }
        engine_push(ENGINE_CMD_ABSORB_POLY(w1, format));
    }
}

static void queue_wipe(const steps *s, steps_wipe wipe) {
    if (wipe == WIPE_ALL) {
        /* An operation that placed no secrets itself cannot know where an earlier one did. */
        const uint32_t slots = s->secret_slots ? s->secret_slots : ENGINE_BANK0_SLOTS;
        engine_push(ENGINE_CMD_ZEROIZE(ALL_BANKS, slots, 0));
    } else if (wipe == WIPE_SIGNATURE) {
        for (uint32_t slot = SLOT_C; slot < SLOT_TEMP + TEMPS; slot++) {
            engine_push(ENGINE_CMD_ZERO(slot));
        }
        engine_push(ENGINE_CMD_ZEROIZE(Y_AND_W_BANKS, 2 * s->p->k + 1, 1u << SEED_KEY));
    }
}

litepqc_status steps_finish(steps *s, steps_wipe wipe) {
    uint32_t flags = 0;
    bool sound = s->status != LITEPQC_ERR_HARDWARE && engine_wait(&flags) == LITEPQC_OK;
    if (sound) {
        queue_wipe(s, wipe);
        engine_port_acquire();
        sound = engine_wait(NULL) == LITEPQC_OK;
    }
    if (!sound) {
        (void)engine_reset();
        engine_port_acquire();
        return LITEPQC_ERR_HARDWARE;
    }
    if (s->verifying && flags & (ENGINE_STATUS_MALFORMED_MASK | ENGINE_STATUS_REJECTED_MASK)) {
        steps_note(s, LITEPQC_ERR_SIGNATURE);
    } else if (flags & ENGINE_STATUS_MALFORMED_MASK) {
        steps_note(s, LITEPQC_ERR_KEY);
    }
    return s->status;
}
