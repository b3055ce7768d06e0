"""The page's layout: the photo, the picture and the main controls, with the rest folded away."""

from __future__ import annotations

import gradio as gr

from ..io.formats import DPI
from ..limits import MAX_BYTES
from ..settings import FEATURES, MAX_EDIT_LENGTH, RANGES
from ..sheets import ALPHAS
from . import batch_panel, previews
from .archive import Archiver
from .live import FIRST_SEEDS, Live
from .page_request import for_page
from .widgets import Controls, button, fold, part

_EXPORTS = {
    "Caricature": "portrait",
    "Sticker": "sticker",
    "Animation": "animation",
    "Before and after": "compare",
    "Whole photo": "scene",
    "α strip": "strip",
    "Style sheet": "styles",
    "Warp grid": "overlay",
}


def build(live: Live, archiver: Archiver) -> None:
    """Call inside a `gr.Blocks`."""
    config = {
        "defaults": for_page(live.defaults),
        "styles": live.artist.styles,
        "seeds": FIRST_SEEDS,
        "alphas": ALPHAS,
        "features": FEATURES,
        "ranges": {name: vars(span) for name, span in RANGES.items()},
        "examples": live.warm_up(),
        "maxBytes": MAX_BYTES,
        "maxEdit": MAX_EDIT_LENGTH,
        "maxPreview": previews.MAX_SIZE,
        "tileSize": previews.TILE_SIZE,
    }
    controls = Controls()
    header = part("header", live.functions(), config)
    with gr.Row(elem_id="desk"):
        with gr.Column(elem_id="left"):
            part("photo")
        with gr.Column(elem_id="middle"):
            part("stage")
            part("tools")
        with gr.Column(elem_id="right"):
            with gr.Column(elem_classes="card"):
                controls.slider("alpha", "Exaggeration α")
                controls.slider("noise", "Warp noise")
                part("styles")
            with gr.Column(elem_classes="card", elem_id="folded"):
                _folded(controls)
                with fold("Many photos at once"):
                    batch_panel.build(archiver)
    controls.follow(header)


def _folded(controls: Controls) -> None:
    with fold("Features"):
        for name in FEATURES:
            controls.slider(name, name.capitalize())
        button("Reset features", "resetFeatures")
    with fold("Variations"):
        part("variations")
    with fold("Paint and backdrop"):
        part("backdrops")
        controls.slider("strength", "Paint strength", "0 is the warp alone, on the photo")
        seed = gr.Textbox(label="Style seed", placeholder="Any whole number", max_lines=1)
        controls.add("seed", seed)
    with fold("Export"):
        controls.add("layout", gr.Radio(list(_EXPORTS.items()), value="portrait", label="What"))
        formats = [("PNG", "png"), ("JPEG", "jpeg"), ("WebP", "webp")]
        note = "An animation is a GIF unless you pick WebP"
        controls.add("format", gr.Radio(formats, value="png", label="Format", info=note))
        controls.slider("size", "Size in pixels")
        controls.add("dpi", gr.Number(300, label="Print DPI", minimum=DPI.low, maximum=DPI.high))
        part("saving")
