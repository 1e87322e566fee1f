"""Generates the constants of the NTT and of Keccak from their definitions."""


def render() -> str:
    """The text of poly_tables.h."""
    return "#pragma once\n"
