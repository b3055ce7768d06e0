"""The page's batch: many files or a folder in, a ZIP out."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any

import gradio as gr

from .archive import Archiver, failures
from .guard import explained
from .orders import Order
from .widgets import script


def build(archiver: Archiver) -> None:
    storage = archiver.storage
    gr.Markdown("Every photo is drawn with the current look and the choices under Export.")
    photos = gr.File(label="Photos", file_count="multiple", height=170, elem_id="batch-photos")
    folder = gr.UploadButton("Add a folder", file_count="directory", elem_id="batch-folder")
    everyone = gr.Checkbox(label="Draw every face in each photo")
    message = gr.Textbox(visible=False)
    start = gr.Button("Draw them all", variant="primary")
    report = gr.Textbox(label="Report", interactive=False, lines=2, max_lines=8)
    result = gr.DownloadButton("Download ZIP", visible=False)

    def add(chosen: list[str] | None, found: list[str]) -> list[str]:
        # Folders carry hidden files such as .DS_Store.
        return [*(chosen or []), *(name for name in found if not Path(name).name.startswith("."))]

    def draw(names: list[str] | None, every_face: bool, text: str) -> tuple[str, Any]:
        with explained():
            order = Order.read(text, lambda name: storage.find(name).read_bytes())
            output = dataclasses.replace(order.output, face="all" if every_face else 0)
            uploads = [storage.find(name) for name in names or []]
            archive, outcomes = archiver.run(uploads, order.settings, output, gr.Progress())
        failed = failures(outcomes)
        summary = f"Drew {len(outcomes) - len(failed)} of {len(outcomes)} photos."
        drawn = any(outcome.files for outcome in outcomes)
        return "\n".join([summary, *failed]), gr.DownloadButton(value=archive, visible=drawn)

    folder.upload(add, [photos, folder], photos, api_visibility="private")
    start.click(None, outputs=result, js="() => ({__type__: 'update', visible: false})")
    start.click(
        draw,
        [photos, everyone, message],
        [report, result],
        js=script("batchInputs"),
        show_progress_on=report,
        concurrency_id="batch",
        api_visibility="private",
    )
