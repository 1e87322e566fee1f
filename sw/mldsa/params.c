#include "params.h"

#define SECRETS_AT(tr) (MLDSA_SK_TR + (tr))

#define SET(alg, k_, l_, eta_, tau_, log_gamma1, gamma2_, omega_, tr, challenge)                   \
    [(alg)-1] = {                                                                                  \
        .gamma1 = 1u << (log_gamma1),                                                              \
        .gamma2 = (gamma2_),                                                                       \
        .pk_bytes = MLDSA_PUBLIC_KEY_BYTES(alg),                                                   \
        .sk_bytes = MLDSA_PRIVATE_KEY_BYTES(alg),                                                  \
        .sig_bytes = MLDSA_SIGNATURE_BYTES(alg),                                                   \
        .sk_secrets = SECRETS_AT(tr),                                                              \
        .sk_t0 = MLDSA_PRIVATE_KEY_BYTES(alg) - (k_)*MLDSA_POLY_BYTES(MLDSA_T0_BITS),              \
        .k = (k_),                                                                                 \
        .l = (l_),                                                                                 \
        .eta = (eta_),                                                                             \
        .tau = (tau_),                                                                             \
        .beta = (tau_) * (eta_),                                                                   \
        .omega = (omega_),                                                                         \
        .eta_bits = (eta_) == 2 ? 3 : 4,                                                           \
        .z_bits = (log_gamma1) + 1,                                                                \
        .w1_bits = (gamma2_) == MLDSA_GAMMA2_88 ? 6 : 4,                                           \
        .tr_bytes = (tr),                                                                          \
        .challenge_bytes = (challenge),                                                            \
        .round3 = (alg) >= MLDSA_DILITHIUM2,                                                       \
    }

static const mldsa_params sets[] = {
    SET(MLDSA_44, 4, 4, 2, 39, 17, MLDSA_GAMMA2_88, 80, 64, 32),
    SET(MLDSA_65, 6, 5, 4, 49, 19, MLDSA_GAMMA2_32, 55, 64, 48),
    SET(MLDSA_87, 8, 7, 2, 60, 19, MLDSA_GAMMA2_32, 75, 64, 64),
    SET(MLDSA_DILITHIUM2, 4, 4, 2, 39, 17, MLDSA_GAMMA2_88, 80, 32, 32),
    SET(MLDSA_DILITHIUM3, 6, 5, 4, 49, 19, MLDSA_GAMMA2_32, 55, 32, 32),
    SET(MLDSA_DILITHIUM5, 8, 7, 2, 60, 19, MLDSA_GAMMA2_32, 75, 32, 32),
};

const mldsa_params *mldsa_params_of(mldsa_alg alg) {
    size_t index = (size_t)alg - 1;
    return index < sizeof sets / sizeof sets[0] ? &sets[index] : NULL;
}
