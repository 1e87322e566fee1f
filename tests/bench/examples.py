"""Made-up results, for the tests of what reads and shows them."""

from litepqc.bench.results import Result, summarise


def result(samples=(100, 200, 300), attempts=(1, 2, 3), population=None, **changes):
    fields = {"device": "rtl", "profile": "standard", "backend": "engine", "alg": "ML-DSA-65"}
    fields |= {"op": "sign", "unit": "cycles", "output_sha256": "aa", "inputs": "bb"}
    fields |= {"stack_bytes": 400, "code_bytes": 9000}
    return Result(**fields | summarise(samples, attempts, population) | changes)
