"""What the Python API raises. All derive from `LitePQCError`."""

from litepqc.soc.errors import LitePQCError


class InputError(LitePQCError):
    """An argument or file that cannot be used."""


class InvalidKeyError(InputError):
    """A key that is malformed, inconsistent or of the wrong kind."""


class LinkError(LitePQCError):
    """The device cannot be reached, or the link to it is too poor to use."""


class NoAnswerError(LinkError):
    """The deadline passed."""


class DeviceError(LitePQCError):
    """The device answered, and refused or failed the request."""


class DeviceResetError(DeviceError):
    """The device was reset since the last request, and has lost any loaded key."""


class SelfTestError(DeviceError):
    """The device failed its self-test and refuses to work."""
