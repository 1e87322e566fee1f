"""The parameters of the gateware, and the profiles that preset them."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass

from litepqc.soc.errors import ConfigError

Value = bool | int | str

#: From slowest to fastest.
BACKENDS = ("software", "ise", "offload", "engine")

_XPQC = "xpqc_"
_SWITCH = (False, True)
_SWITCH_WORDS = {"true": True, "on": True, "yes": True, "1": True}
_SWITCH_WORDS |= {"false": False, "off": False, "no": False, "0": False}

# Importing these from the gateware would load Migen for every command, so a test compares them.
BUTTERFLIES = {"iterative": (2, 4, 8, 16), "pipelined": (8, 16)}

#: The values of every parameter that is not a switch. The identity word holds their positions.
_CHOICES: dict[str, tuple[Value, ...]] = {
    "lanes": (1, 2, 4, 8),
    "ntt": tuple(BUTTERFLIES),
    "butterflies": tuple(sorted({size for sizes in BUTTERFLIES.values() for size in sizes})),
    "multiplier": ("dsp", "shift-add", "shift-add-nocascade", "karatsuba", "logic"),
    "keccak_cores": (1, 2, 3),
}

#: Parameters that mean nothing without the engine.
ENGINE_PARAMETERS = ("lanes", "ntt", "butterflies", "multiplier", "keccak_cores", "mlkem")


@dataclass(frozen=True)
class Config:
    """What the gateware contains. The defaults are the `standard` profile."""

    engine: bool = True
    lanes: int = 4
    ntt: str = "iterative"
    butterflies: int = 8
    multiplier: str = "dsp"
    keccak_cores: int = 1
    mlkem: bool = False
    # One switch for each group of custom instructions.
    xpqc_mul: bool = True
    xpqc_reduce: bool = True
    xpqc_round: bool = False
    xpqc_keccak: bool = False
    xpqc_sample: bool = False
    xpqc_kem: bool = False
    #: The stand-alone NTT peripheral with a run-time modulus.
    polymul: bool = False

    def __post_init__(self) -> None:
        for name, value in self.parameters().items():
            allowed = choices(name)
            if type(value) is not type(allowed[0]) or value not in allowed:
                raise _bad_value(name, value)
        if self.butterflies not in BUTTERFLIES[self.ntt]:
            sizes = " or ".join(map(str, BUTTERFLIES[self.ntt]))
            raise ConfigError(f"ntt={self.ntt} needs butterflies={sizes}, not {self.butterflies}")

    def parameters(self) -> dict[str, Value]:
        return dataclasses.asdict(self)

    def override(self, settings: Iterable[str]) -> "Config":
        """A copy with each `KEY=VALUE` applied."""
        changes = dict(_parse_setting(setting) for setting in settings)
        return dataclasses.replace(self, **changes)  # type: ignore[arg-type]

    def canonical(self) -> "Config":
        """One representative of all the configurations that give the same gateware."""
        if self.engine:
            return self
        defaults = {name: getattr(Config, name) for name in ENGINE_PARAMETERS}
        return dataclasses.replace(self, **defaults)

    @property
    def xpqc_groups(self) -> tuple[str, ...]:
        """The instruction groups that are switched on."""
        switches = self.parameters().items()
        return tuple(key.removeprefix(_XPQC) for key, on in switches if _XPQC in key and on)

    @property
    def backends(self) -> tuple[str, ...]:
        """The backends that run on this gateware, from slowest to fastest."""
        available = (True, bool(self.xpqc_groups), self.engine, self.engine)
        return tuple(name for name, has in zip(BACKENDS, available, strict=True) if has)

    def backend(self, name: str | None = None) -> str:
        """Checks that this gateware has the backend. Without a name, gives the fastest."""
        if name is None:
            return self.backends[-1]
        if name not in BACKENDS:
            raise ConfigError(f"unknown backend {name!r}; choose from {', '.join(BACKENDS)}")
        if name not in self.backends:
            needs = "an xpqc instruction group" if name == "ise" else "the engine"
            raise ConfigError(
                f"the {name} backend needs {needs}; this configuration has "
                + ", ".join(self.backends)
            )
        return name


def choices(name: str) -> tuple[Value, ...]:
    """The values that a parameter may take."""
    return _CHOICES.get(name, _SWITCH)


def spell(value: Value) -> str:
    """A value as it is written on the command line."""
    return str(value).lower()


def _bad_value(name: str, value: object) -> ConfigError:
    return ConfigError(
        f"{name} cannot be {value!r}; choose from {', '.join(map(spell, choices(name)))}"
    )


def _parse_setting(setting: str) -> tuple[str, Value]:
    key, equals, text = (part.strip().lower() for part in setting.partition("="))
    key = key.replace("-", "_")
    if not equals:
        raise ConfigError(f"a setting has the form KEY=VALUE, not {setting!r}")
    names = [field.name for field in dataclasses.fields(Config)]
    if key not in names:
        raise ConfigError(f"unknown parameter {key!r}; choose from {', '.join(names)}")
    words = {spell(value): value for value in _CHOICES[key]} if key in _CHOICES else _SWITCH_WORDS
    if text not in words:
        raise _bad_value(key, text)
    return key, words[text]


DEFAULT_PROFILE = "standard"

PROFILES = {
    "isa": Config(engine=False, xpqc_round=True, xpqc_keccak=True, xpqc_sample=True, xpqc_kem=True),
    "compact": Config(lanes=1, butterflies=2),
    "standard": Config(),
    "fast": Config(lanes=8, butterflies=16, keccak_cores=3, mlkem=True, xpqc_kem=True),
}


def resolve(profile: str = DEFAULT_PROFILE, settings: Iterable[str] = ()) -> Config:
    """The configuration for `--profile` and its `--set` options."""
    if profile not in PROFILES:
        raise ConfigError(f"unknown profile {profile!r}; choose from {', '.join(PROFILES)}")
    return PROFILES[profile].override(settings)
