"""Simulators: Verilator, Spike and the host build of the C code."""
