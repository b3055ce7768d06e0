"""The errors a caller can expect. Each message is one sentence that a user can act on."""

from pathlib import Path


class IpganError(Exception):
    """A photo, setting or weights file cannot be used."""


class NoFaceError(IpganError):
    """The photo holds no face."""


class WriteError(IpganError):
    """A file cannot be written. `cause` is a clause with no path, such as "permission denied"."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return self.naming(str(self.path))

    def naming(self, what: str) -> str:
        """The message with `what` in place of the path, for someone who must not see that."""
        return f"{what} cannot be written: {self.cause}."
