"""The page's layout: the photo, the picture and the main controls, with the rest folded away."""

from __future__ import annotations

from typing import Any

import gradio as gr

from .. import sheets
from ..export.saved_settings import SHAPE, UNIQUE, Document
from ..io.formats import DPI
from ..io.paper import AVATAR, MARGIN, ORIENTATIONS, PAGES
from ..layouts import LAYOUTS
from ..limits import MAX_BATCH, MAX_BYTES, MAX_PEOPLE
from ..settings import BODIES, BUILDS, FEATURES, MAX_EDIT_LENGTH, RANGES, SEED_PATTERN, WORDS
from . import previews
from .live import FIRST_SEEDS, Live
from .page_batches import PageBatches
from .page_request import for_page
from .widgets import Controls, button, fold, part

_FORMATS = {"png": "PNG", "jpeg": "JPEG", "webp": "WebP", "pdf": "PDF"}
_EXPORT: dict[str, Any] = {"layout": "portrait", "format": "png", "dpi": 300}
"""The choices under Export, at first."""


def build(blocks: gr.Blocks, live: Live, batches: PageBatches) -> None:
    """Call inside `blocks`."""
    controls = Controls()
    header = part("header", [*live.functions(), *batches.functions()], _config(live, batches))
    with gr.Row(elem_id="desk"):
        with gr.Column(elem_id="left"):
            part("photo")
        with gr.Column(elem_id="middle"):
            part("stage")
            part("tools")
        with gr.Column(elem_id="right"):
            part("people")
            with gr.Column(elem_classes="card"):
                controls.slider("alpha", "Exaggeration α")
                controls.slider("noise", "Warp noise")
                part("styles")
            with gr.Column(elem_classes="card", elem_id="folded"):
                _folded(controls)
    part("api")
    controls.follow(blocks, header)


def _config(live: Live, batches: PageBatches) -> dict[str, Any]:
    """All that the scripts know of the library."""
    defaults = for_page(Document(live.defaults))
    return {
        "defaults": {name: defaults[name] for name in vars(live.defaults)},
        "export": _EXPORT,
        "shape": SHAPE,
        "unique": UNIQUE,
        "words": list(WORDS),
        "bodies": BODIES,
        "builds": BUILDS,
        "pages": PAGES,
        "avatar": AVATAR,
        "orientations": ORIENTATIONS,
        "margin": vars(MARGIN),
        "styles": live.artist.styles,
        "seeds": FIRST_SEEDS,
        "seedPattern": SEED_PATTERN,
        "alphas": sheets.ALPHAS,
        "variations": sheets.VARIATIONS,
        "variationNoise": sheets.VARIATION_NOISE,
        "features": FEATURES,
        "ranges": {name: vars(span) for name, span in RANGES.items()},
        "layouts": {
            name: {
                "label": layout.label,
                "formats": layout.formats,
                "perFace": layout.per_face,
                "paged": layout.paged,
                "sized": layout.sized,
            }
            for name, layout in LAYOUTS.items()
        },
        "formats": _FORMATS,
        "examples": live.warm_up(),
        "batchStep": batches.step,
        "maxBatch": MAX_BATCH,
        "maxBytes": MAX_BYTES,
        "maxEdit": MAX_EDIT_LENGTH,
        "maxPeople": MAX_PEOPLE,
        "maxPreview": previews.MAX_SIZE,
        "tileSize": previews.TILE_SIZE,
    }


def _folded(controls: Controls) -> None:
    with fold("Body"):
        part("bodies")
    with fold("Words"):
        part("words")
    with fold("Features", "features"):
        for name in FEATURES:
            controls.slider(name, name.capitalize())
        button("Reset features", "resetFeatures")
    with fold("Variations"):
        part("variations")
    with fold("Paint and backdrop"):
        part("backdrops")
        controls.slider("strength", "Paint strength", "0 is the warp alone, on the photo")
    with fold("Export"):
        layouts = [(layout.label, name) for name, layout in LAYOUTS.items()]
        controls.add("layout", gr.Radio(layouts, value=_EXPORT["layout"], label="What"))
        part("paper")
        formats = [(label, name) for name, label in _FORMATS.items()]
        note = "An animation is a GIF unless you pick WebP; PDF is for a caricature or a group"
        controls.add(
            "format", gr.Radio(formats, value=_EXPORT["format"], label="Format", info=note)
        )
        controls.slider("size", "Size in pixels")
        controls.add(
            "dpi",
            gr.Number(
                _EXPORT["dpi"], label="Print DPI", minimum=DPI.low, maximum=DPI.high, elem_id="dpi"
            ),
        )
        part("saving")
    with fold("Many photos at once"):
        part("batch")
