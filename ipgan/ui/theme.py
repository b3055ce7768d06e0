"""Paper, ink and vermilion, in light and dark. The fonts are among those Gradio ships whole."""

from __future__ import annotations

import gradio as gr
from gradio.themes import LocalFont

from .widgets import STATIC

_SHEETS = (
    "page.css",
    "photo.css",
    "stage.css",
    "tiles.css",
    "fields.css",
    "people.css",
    "batch.css",
    "api.css",
)
_COLOURS = {
    "body_background_fill": ("#f8f2e7", "#171418"),
    "body_text_color": ("#26201b", "#f5eee4"),
    "body_text_color_subdued": ("#6e6358", "#ada3a6"),
    "background_fill_primary": ("#fffdf8", "#231f25"),
    "background_fill_secondary": ("#f1e9da", "#2f2a32"),
    "block_background_fill": ("#fffdf8", "#231f25"),
    "block_title_text_color": ("#26201b", "#f5eee4"),
    "border_color_primary": ("#e4d9c5", "#3c3640"),
    "input_background_fill": ("#f8f2e7", "#171418"),
    "table_even_background_fill": ("#f8f2e7", "#171418"),
    "slider_color": ("#cf3d1a", "#ff8159"),
    "button_primary_background_fill": ("#cf3d1a", "#ff8159"),
    "button_primary_background_fill_hover": ("#b63213", "#ff9a79"),
    "button_primary_text_color": ("#ffffff", "#241008"),
    "button_secondary_background_fill": ("#f1e9da", "#37313b"),
    "button_secondary_background_fill_hover": ("#e8ddc8", "#453e4a"),
    "checkbox_label_background_fill": ("#f8f2e7", "#171418"),
    "checkbox_background_color_selected": ("#cf3d1a", "#ff8159"),
}

THEME = gr.themes.Base(
    primary_hue="orange",
    secondary_hue="orange",
    neutral_hue="stone",
    radius_size="lg",
    font=[LocalFont("IBM Plex Sans", (400, 700)), "system-ui", "sans-serif"],
    font_mono=[LocalFont("IBM Plex Mono", (400, 700)), "ui-monospace", "monospace"],
).set(
    block_border_width="0px",
    block_title_text_weight="700",
    button_border_width="0px",
    input_border_width="1px",
    button_large_text_size="*text_md",
    **{name: light for name, (light, _) in _COLOURS.items()},
    **{f"{name}_dark": dark for name, (_, dark) in _COLOURS.items()},
)


def head() -> str:
    """Gradio rewrites the selectors of a `css=` sheet, which breaks nested rules."""
    sheets = [(STATIC / name).read_text(encoding="utf-8") for name in _SHEETS]
    return f"<style>{LocalFont('Quicksand', (700,)).stylesheet()['css']}{''.join(sheets)}</style>"
