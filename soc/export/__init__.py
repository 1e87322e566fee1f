"""The engine and its C library as files for other people's designs."""

BUSES = ("wishbone", "axi")
