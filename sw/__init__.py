"""The C library and firmware, shipped as package data."""
