"""Profiles, overrides and the identity word."""

import pytest

from litepqc.rtl import arith, ntt
from litepqc.soc.config import BUTTERFLIES, PROFILES, Config, choices, resolve, spell
from litepqc.soc.errors import ConfigError
from litepqc.soc.identity import fields, identity


def test_settings_override_a_profile_in_order():
    config = resolve("compact", ["lanes=2", " Engine = OFF ", "lanes=4"])
    assert (config.lanes, config.engine, config.butterflies) == (4, False, 2)


@pytest.mark.parametrize(
    ("profile", "setting", "message"),
    [
        ("huge", "lanes=4", "unknown profile 'huge'; choose from isa, compact, standard"),
        ("standard", "lanes", "KEY=VALUE"),
        ("standard", "lane=4", "unknown parameter 'lane'; choose from engine, lanes"),
        ("standard", "lanes=3", "lanes cannot be '3'; choose from 1"),
        ("standard", "engine=maybe", "choose from false, true"),
    ],
)
def test_a_mistake_is_named_with_the_alternatives(profile, setting, message):
    with pytest.raises(ConfigError, match=message):
        resolve(profile, [setting])


def test_the_choices_are_those_that_the_gateware_has():
    assert set(choices("multiplier")) == set(arith.MULTIPLIERS)
    assert set(choices("lanes")) == set(ntt.LANES)
    assert BUTTERFLIES == ntt.BUTTERFLIES


def test_a_switch_is_not_a_number():
    with pytest.raises(ConfigError):
        Config(lanes=True)


def test_the_default_backend_is_the_fastest_that_there_is():
    assert PROFILES["standard"].backend() == "engine"
    assert PROFILES["isa"].backend() == "ise"
    with pytest.raises(ConfigError, match="needs the engine"):
        PROFILES["isa"].backend("offload")


def test_the_identity_tells_every_parameter_apart():
    standard = PROFILES["standard"]
    configs = set(PROFILES.values())
    for name in standard.parameters():
        for value in choices(name):
            try:
                configs.add(standard.override([f"{name}={spell(value)}"]))
            except ConfigError:
                continue
    assert len({identity(config) for config in configs}) == len(configs) > 12
    assert sum(field.mask for field in fields(standard)) < 2**32


def test_engine_parameters_do_not_matter_without_the_engine():
    one, other = (resolve(name, ["engine=false"]) for name in ("compact", "standard"))
    assert identity(one) == identity(other)
