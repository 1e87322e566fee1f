"""Measurement: benchmark firmware, result files, tables and reports."""

MAIN_OPS = ("keygen", "sign", "verify")
PREPARED_OPS = ("sign-prepared", "verify-prepared")
KEM_OPS = ("keygen", "encaps", "decaps")
KERNELS = ("ntt", "intt", "pwm", "polymul", "matvec", "keccak")
CATEGORIES = ("hashing", "ntt", "pointwise", "sampling", "packing", "other")
PQM4_PROGRAMS = ("test", "speed", "hashing", "stack", "testvectors")

#: The default limit for one call or program: about a hundred attempts of ML-DSA-87 in software.
MAX_CYCLES = 400_000_000
