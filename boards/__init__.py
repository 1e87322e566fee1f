"""Pins, clocks, toolchain flows, and area and timing reports."""
