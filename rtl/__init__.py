"""Migen gateware: the custom-instruction unit and the engine. Knows no SoC and no board."""
