"""The LUTs of whole SoCs, by the name that `Result.gateware` gives them."""

from pathlib import Path
from typing import Any

from litepqc.bench.target import gateware_settings
from litepqc.errors import InputError
from litepqc.files import StrPath, display_name, read_json
from litepqc.soc.config import PROFILES, Config
from litepqc.soc.errors import ConfigError

#: `make figures` writes it: "soc" by gateware as `synth --json` gives it, and "cfu" by groups.
RECORD = Path(__file__).with_name("area.json")


def record() -> dict[str, Any]:
    content: dict[str, Any] = read_json(RECORD)
    return content


def recorded() -> dict[str, int]:
    return {gateware: report["lut"] for gateware, report in record()["soc"].items()}


def read(path: StrPath) -> tuple[str, int]:
    """The gateware and its LUTs in a file from `litepqc synth --json`."""
    report = read_json(path)
    try:
        profile, luts = report["profile"], int(report["lut"])
        config = Config(**report["config"]) if "config" in report else PROFILES[profile]
        return ", ".join([profile, *gateware_settings(profile, config)]), luts
    except (ConfigError, KeyError, TypeError, ValueError, OverflowError):
        raise InputError(f"{display_name(path)} is not from `litepqc synth --json`") from None
