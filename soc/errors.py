"""The base of every error that is reported to the user as one line."""


class LitePQCError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""


class ConfigError(LitePQCError):
    """A profile, parameter, backend or board that does not exist or does not go with the rest."""


class ToolError(LitePQCError):
    """An external tool is missing or failed."""


class BuildError(LitePQCError):
    """Firmware or gateware that does not compile, does not fit or misses timing."""
