"""The file formats that pictures are written in."""

from ..errors import IpganError
from ..settings import Range, quote

FORMATS = ("png", "jpeg", "webp")
PRINT_FORMATS = (*FORMATS, "pdf")
ANIMATION_FORMATS = ("gif", "webp")
PRINT_DPI = 300
"""The resolution of a page or a PDF, unless another is given."""
DPI = Range(1, 9600, 1, "Print resolution to record in the file, in dots per inch")


def check_format(name: object, allowed: tuple[str, ...] = FORMATS) -> str:
    """The format that a name or file ending such as ".JPG" stands for."""
    clean = str(name).lower().lstrip(".").replace("jpg", "jpeg")
    if clean not in allowed:
        raise IpganError(f"The format must be {' or '.join(allowed)}, not {quote(name)}.")
    return clean
