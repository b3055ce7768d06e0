"""The errors a caller can expect. Each message is one sentence that a user can act on."""


class IpganError(Exception):
    """A photo, setting or weights file cannot be used."""


class NoFaceError(IpganError):
    """The photo holds no face."""
