"""Measures every group of the suite into host/bench/cycles.json, which `performance` reads."""

from litepqc.bench import suite


def blocks() -> dict[str, str]:
    suite.record(suite.run(suite.GROUPS))
    return {}
