"""Where the example photos, the font and the weights are, in a checkout, a Space or a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds both folders inside the package; a checkout holds them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ASSETS = _ROOT / "assets"
BODIES = ASSETS / "bodies"
FONT = ASSETS / "fonts" / "Vollkorn-BlackItalic.ttf"
WEIGHTS = _ROOT / "weights" / "studio.safetensors"
FACE_MESH = _ROOT / "weights" / "face_mesh.safetensors"
EXAMPLES = tuple(
    ASSETS / f"{name}.jpg"
    for name in ("astronaut", "hopper", "curls", "beard", "headwrap", "parting", "glasses", "scarf")
)
