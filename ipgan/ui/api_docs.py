"""What the API says of itself, in `Client.view_api` and on the page. Gradio would say "1st"."""

from __future__ import annotations

from typing import Any

from ..io.formats import DPI
from ..io.paper import MARGIN, ORIENTATION_HELP, PAGE_HELP
from ..layouts import FORMAT_HELP, LAYOUTS
from ..settings import BACKDROPS, BODY_HELP, FONT_HELP, RANGES, WORDS
from .guard import GuardedBlocks

_PARAMETERS = {
    "photo": "The photo, as handle_file(path); a URL is refused",
    "photos": "The photos, as a list of handle_file(path)",
    **{name: f"{span.help} ({span.low:g} to {span.high:g})" for name, span in RANGES.items()},
    "noise_seed": "Any whole number; it decides which way the noise strays",
    "style": "A name, a whole-number seed, or handle_file(path) of a picture; by default the first",
    "backdrop": f"{', '.join(BACKDROPS)}, or a colour such as #ffcc00",
    **BODY_HELP,
    "edits": "Dragged control points, as [point, x, y], where the crop is 2 wide",
    "face": '"subject", or a place in the list from /faces; /batch also takes "all"',
    "styles": "Names or seeds; None is every name",
    "layout": "; ".join(f"{name}: {layout.help}" for name, layout in LAYOUTS.items()),
    "format": f"{FORMAT_HELP}; the first unless given",
    "dpi": DPI.help,
    "page": PAGE_HELP,
    "orientation": ORIENTATION_HELP,
    "margin": MARGIN.help,
    **{name: words.help for name, words in WORDS.items()},
    "font": f"{FONT_HELP}, as handle_file(path)",
    "people": 'In order, each as {"photo": 0, "face": 1} with any settings of their own; '
    "a photo that none names gives everyone in it",
}
# Gradio writes a file's `url` into its snippets, as handle_file(url).
_PHOTO = {"path": "me.jpg", "url": "me.jpg", "meta": {"_type": "gradio.FileData"}}
_EXAMPLES = {"photo": _PHOTO, "photos": [_PHOTO]}
# It quotes a default there only if the type is `str` or starts with a literal.
_TYPES = {"face": "Literal['subject', 'all'] | int"}


class DocumentedBlocks(GuardedBlocks):
    def get_api_info(self, all_endpoints: bool = False, page: str | None = None) -> Any:
        info = super().get_api_info(all_endpoints, page)
        for endpoint in info["named_endpoints"].values():
            for parameter in endpoint["parameters"]:
                name = parameter["parameter_name"]
                parameter["label"] = name
                parameter["python_type"] = {
                    "type": _TYPES.get(name, parameter["python_type"]["type"]),
                    "description": _PARAMETERS.get(name, ""),
                }
                parameter["example_input"] = _EXAMPLES.get(name, parameter["parameter_default"])
        return info
