"""What the reader tells apart in a person, and what it notices about them."""

VIEW = 1.25
"""Prepared photos, and the reader of the shipped weights, span this many crop units each way."""
PARTS = ("face", "hair", "hat", "ears", "beard", "glasses", "neck", "hands", "clothes")
"""A bald scalp is face, and a headscarf or a hood is a hat."""
ATTRIBUTES = (
    "child",
    "elder",
    "glasses",
    "sunglasses",
    "bold_frames",
    "curly",
    "collar",
    "jacket",
    "coily",
    "cropped",
    "lashes",
    "tone",
)
"""Chances, but for the last: how light the skin would be in good light, within `TONES`."""
TONES = (28.0, 86.0)
"""In L*."""
