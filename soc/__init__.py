"""The LiteX SoC: profiles, memory map and firmware build."""
