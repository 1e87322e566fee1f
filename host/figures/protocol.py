"""The tables of the protocol's page."""

from litepqc.protocol import render


def blocks() -> dict[str, str]:
    return render.manual_blocks()
